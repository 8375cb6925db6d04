import numpy as np

from tests.dashboard import (
    charts,
    go,
    labelled,
    open_sample,
    upload,
)
from tests.helpers import fitted_sample


def test_the_threshold_sets_how_many_are_denied():
    project, explainer, _ = fitted_sample("german")
    app = open_sample("german", "model")
    app.slider(key="threshold").set_value(80).run()
    denied = (explainer.score(project.data) <= 0.8).sum()
    assert any(f"denies **{denied}** of 1,000" in text.value for text in app.markdown)
    assert labelled(app.metric, "Majority").value == "70.0%"


def test_a_model_no_better_than_the_baseline_gets_a_warning():
    assert not open_sample("loans", "model").warning
    data = fitted_sample("german")[0].data
    app = go(upload(data.assign(risk=np.where(data.index % 5, "good", "bad"))), "model")
    assert "no better than the baseline" in app.warning[0].value


def test_every_mechanism_can_be_inspected():
    app = open_sample("adult", "model")
    for name in app.selectbox(key="mechanism").options:
        app.selectbox(key="mechanism").select(name).run()
        assert name in charts(app)[1]["layout"]["yaxis"]["title"]["text"]

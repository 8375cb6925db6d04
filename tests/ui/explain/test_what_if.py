import re

import pytest

from ceils_core import Rule
from tests.dashboard import (
    labelled,
    open_sample,
    plan_table,
    sentence,
)
from tests.helpers import fitted_sample


def test_a_what_if_is_never_stale():
    project, explainer, _ = fitted_sample("adult")
    app = open_sample("adult", "explain")

    def check_score():
        shown = {name: cells[-1] for name, cells in plan_table(app).items()}
        row = project.data.head(1).assign(**shown)
        percent = re.search(r"([\d.]+)%\. The model", sentence(app))[1]
        assert float(percent) == pytest.approx(100 * explainer.score(row).item(), abs=0.5)

    def set_job():
        jobs = labelled(app.selectbox, "occupation")
        jobs.select_index(jobs.options.index("farming-fishing")).run()
        assert plan_table(app)["occupation"][-1] == "farming-fishing"
        check_score()

    app.segmented_control(key="side panel").set_value("What if").run()
    set_job()
    labelled(app.button, "Next").click().run()
    assert plan_table(app)["occupation"][1] != "→ farming-fishing"
    check_score()
    set_job()
    app.session_state["project"] = project.with_rule("occupation", Rule("immutable"))
    assert plan_table(app.run())["occupation"][1:3] == ["·", "·"]
    check_score()

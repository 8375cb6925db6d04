import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import ceils_core as ceils
from tests.helpers import graph_of


@pytest.fixture(scope="module")
def holed():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(0, 50, (500, 2)), columns=["a", "b"]).astype(float)
    data["c"] = data["a"] + random.integers(0, 10, 500)
    outcome = data.sum(axis=1) > 80
    data.loc[::10, "c"] = np.nan
    return data, outcome, graph_of(data, [("a", "c")])


def test_a_blank_that_the_model_accepts_freezes_that_feature(holed):
    data, outcome, graph = holed
    model = HistGradientBoostingClassifier(max_iter=20).fit(data, outcome)
    options = {"desired": True, "model": model, "mechanisms": {"c": "linear"}}
    rows = data[::10]
    skipping = ceils.fit(data, graph, **options, freeze_blanks=False)
    assert (skipping.explain(rows).status == "skipped").all()

    explainer = ceils.fit(data, graph, **options)
    result = explainer.explain(rows)
    found = result.status == "found"
    assert set(result.status) == {"found", "already"}
    assert result.counterfactual["c"].isna().all()
    assert not result.knock_on["c"].any()
    assert model.predict(result.counterfactual).all()
    assert explainer.simulate(rows, result.action).equals(result.counterfactual)
    assert ceils.compare(explainer, {"x": result}).at[("valid", "x", "cost"), "rows"] == found.sum()


def test_a_blank_that_the_model_refuses_is_still_skipped(holed):
    data, outcome, graph = holed
    model = LogisticRegression().fit(data.fillna(0), outcome)
    options = {"desired": True, "mechanisms": {"c": "linear"}, "freeze_blanks": True}
    result = ceils.fit(data, graph, model=model, **options).explain(data.head(2))
    assert (result.status[0], result.reason[0]) == ("skipped", "'c' is blank.")
    assert result.status[1] != "skipped"
    with pytest.raises(ceils.InputError, match="needs an outcome"):
        ceils.fit(data, graph, **options)

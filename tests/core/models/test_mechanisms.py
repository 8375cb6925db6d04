import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LogisticRegression

import ceils_core as ceils
from tests.helpers import known, one

HOURS = np.tile(np.arange(10, 50), 10)
DATA = pd.DataFrame({"hours": HOURS, "pay": np.where(HOURS >= 30, 900, 300) + np.arange(400) % 3})


def with_equation(choice, data=DATA, model=lambda rows: rows["pay"]):
    return known(data, model, 800, [("hours", "pay")], mechanisms={"pay": choice})


@pytest.mark.parametrize("choice", ["trees", RandomForestRegressor(10)])
def test_an_equation_of_trees_finds_a_jump_that_a_line_would_smooth_over(choice):
    explainer, row = with_equation(choice), one(hours=12, pay=301)
    rules = {"pay": "non_actionable"}
    assert explainer.explain(row, rules).counterfactual["hours"].item() == 30
    assert explainer.explain(row, rules, holds=0.9).counterfactual["hours"].item() == 30
    assert not hasattr(choice, "estimators_")


@pytest.mark.parametrize("choice", ["trees", LogisticRegression()])
def test_a_category_can_follow_by_trees_or_by_a_classifier(choice):
    data = DATA.assign(
        pay=pd.cut(HOURS, [0, 20, 35, 50], labels=["low", "mid", "high"]).astype(str)
    )
    explainer = with_equation(choice, data, lambda rows: 900 * (rows["pay"] == "high"))
    result = explainer.explain(one(hours=12, pay="low"), {"pay": "non_actionable"})
    assert result.counterfactual["hours"].item() == pytest.approx(36, abs=1)


def test_trees_are_saved_and_an_estimator_is_asked_for_again(tmp_path):
    row, action, path = one(hours=12, pay=301), one(hours=20), tmp_path / "p.ceils"
    for choice, again in (("trees", {}), (forest := RandomForestRegressor(5), {"pay": forest})):
        explainer = with_equation(choice)
        with pytest.warns(UserWarning, match="can't hold") as caught:
            ceils.save(explainer, path)
        assert len(caught) == 1 + len(again)
        loaded = ceils.load(path, model=lambda rows: rows["pay"], mechanisms=again)
        assert loaded.simulate(row, action).equals(explainer.simulate(row, action))


def test_a_classifier_for_a_number_is_refused():
    with pytest.raises(ceils.InputError, match="given for 'pay' must be a regressor"):
        with_equation(LogisticRegression())

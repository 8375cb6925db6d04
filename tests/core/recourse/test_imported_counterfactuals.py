import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.samples.catalogue import SAMPLES
from tests.helpers import fitted_sample, known, one


@pytest.fixture(scope="module")
def explainer():
    """The paper's synthetic case: x2 follows x1, and the model wants 3 * x2 - x1."""
    columns = {"x1": range(-50, 51), "x2": range(-50, 51), "z": np.linspace(30, 40, 101) + 1 / 81}
    return known(
        columns,
        lambda t: 3 * t["x2"] - t["x1"],
        10,
        [("x1", "x2")],
        mechanisms={"x2": lambda t: t["x1"]},
    )


ROW = one(x1=0, x2=0, z=37.123456789)


def test_the_baseline_pushes_the_wrong_way_and_breaks_a_rule(explainer):
    rules = {"x2": "non_actionable"}
    ours, theirs = (explainer.explain(ROW, rules, space=space) for space in ("latent", "feature"))
    assert ours.action.iloc[0].tolist() == [5, 0, 0]
    assert (ours.broken_rules.item(), ours.space) == ((), "latent")
    assert theirs.counterfactual.iloc[0].tolist() == [-10, 0, 37.123456789]
    assert theirs.knock_on.iloc[0].tolist() == [0, -10, 0]
    assert theirs.action.iloc[0].tolist() == [-10, 10, 0]
    assert (theirs.status.item(), theirs.broken_rules.item()) == ("found", ("x2",))
    assert theirs.cost.item() == pytest.approx(4 * ours.cost.item())
    assert "breaks the rule or range of 'x2'" in theirs.reason.item()


@pytest.mark.parametrize(
    ("rules", "after", "broken"),
    [
        ({"x2": "increase_only"}, {"x1": 8, "x2": 7}, ("x2",)),  # It rises, but by less than x1.
        ({"x2": "increase_only"}, {"x1": 8, "x2": 8}, ()),
        ({"x2": "immutable"}, {"x1": -10}, ()),  # Nothing follows, so nothing has to be undone.
        ({"x1": "immutable", "x2": "non_actionable"}, {"x1": 5, "x2": 5}, ("x1",)),
        ({"x2": ceils.Rule(maximum=3)}, {"x2": 4}, ("x2",)),
        ({}, {"x1": -60, "z": 41}, ("x1", "z")),
        ({"z": "immutable"}, {"x2": 4.25, "z": np.float32(37.123456789)}, ()),
    ],
)
def test_another_tools_table_is_taken_as_it_is(explainer, rules, after, broken):
    result = explainer.ex_post(ROW, ROW.assign(**after), rules)
    assert (result.status.item(), result.broken_rules.item()) == ("found", broken)
    assert result.counterfactual["x2"].item() == after.get("x2", 0)
    total = result.factual + result.knock_on + result.action
    assert total.to_numpy() == pytest.approx(result.counterfactual.to_numpy())


def test_lines_are_matched_to_rows_by_index(explainer):
    rows = pd.concat([ROW] * 3 + [ROW.assign(x2=9)]).set_axis(list("abcd"))
    theirs = pd.DataFrame({"X1 ": 0, "x2": [1, 4], "z": 35, "y": 1}, index=["c", "a"])
    result = explainer.ex_post(rows, theirs)
    assert result.status.tolist() == ["found", "not_found", "not_found", "already"]
    assert "No counterfactual was given" in result.reason["b"]
    assert "does not reach the goal" in result.reason["c"]


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        (ROW.drop(columns="z"), "'z' is not one of the counterfactuals' columns"),
        (ROW.set_axis([7]), "counterfactuals for 7, which are not among the rows"),
        (pd.concat([ROW, ROW]), "more than one counterfactual for 0"),
        (ROW.assign(x1="-"), "row 0, 'x1' is '-', which is not a finite number"),
        (ROW.assign(x1=np.nan), "row 0, 'x1' is blank"),
        (ROW.to_numpy(), "counterfactuals must be a DataFrame"),
    ],
)
def test_a_table_that_cannot_be_matched_is_refused(explainer, theirs, message):
    with pytest.raises(ceils.InputError, match=message):
        explainer.ex_post(ROW, theirs)


@pytest.mark.parametrize("name", SAMPLES)
def test_ex_post_undoes_propagation(name):
    project, explainer, denied = fitted_sample(name)
    rows, rules = denied.head(40), project.active_rules
    ours = explainer.explain(rows, rules)
    again = explainer.ex_post(rows, ours.counterfactual, rules)
    pd.testing.assert_frame_equal(again.action, ours.action)
    pd.testing.assert_frame_equal(again.knock_on, ours.knock_on)
    assert not again.broken_rules.map(bool).any()


# Feature space leaves a formula's cell behind, and no action can bring that about.
@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "credit"])
def test_the_ex_post_actions_of_a_feature_space_plan_lead_to_it(name):
    project, explainer, denied = fitted_sample(name)
    rows, rules = denied.head(40), project.active_rules
    theirs = explainer.explain(rows, rules, space="feature")
    found = theirs.status == "found"
    freed = {feature: rule for feature, rule in rules.items() if rule.mode != "non_actionable"}
    carried_out = explainer.simulate(rows[found], theirs.action[found], freed)
    assert found.any()
    pd.testing.assert_frame_equal(carried_out, theirs.counterfactual[found], check_dtype=False)

import numpy as np
import pytest

import ceils_core as ceils
from ceils_core.samples.catalogue import load_sample
from tests.core.recourse.engines.baselines.shared import linear
from tests.helpers import fitted_sample, graph_of, known, one


@pytest.mark.parametrize(
    ("cost", "weights"), [("l2", (1, 1)), ("l2_scaled", (10, 1)), ("l2_standard", (100, 1))]
)
def test_wachter_finds_the_closed_form_under_squared_distances(cost, weights):
    direction = np.array([3, 1]) / weights
    expected = direction * 30 / (direction @ [3, 1])
    result = linear().explain(one(a=0, b=0), engine="wachter", cost=cost)
    assert result.action.iloc[0].tolist() == pytest.approx(expected, rel=0.01, abs=0.02)


@pytest.mark.parametrize("cost", ["l1_mad", "l2", "l2_scaled"])
@pytest.mark.parametrize(("name", "space"), [("german", "latent"), ("loans", "feature")])
def test_wachter_comes_close_to_the_native_search_under_each_distance(name, space, cost):
    project, explainer, denied = fitted_sample(name)
    ours, theirs = (
        explainer.explain(denied.head(30), project.active_rules, engine=e, space=space, cost=cost)
        for e in ("native", "wachter")
    )
    assert theirs.cost.count() >= 0.85 * ours.cost.count()
    assert (theirs.cost / ours.cost).median() < 1.2


def test_wachter_under_l1_moves_the_best_feature_to_its_bound_and_then_the_next():
    def action(rules, **options):
        result = linear().explain(one(a=0, b=0), rules, engine="wachter", cost="l1_mad", **options)
        return result.action.iloc[0].tolist()

    assert action({}) == [0, pytest.approx(30, rel=0.01)]
    assert action({"b": ceils.Rule(maximum=12)}) == [pytest.approx(6, rel=0.02), 12]
    assert action({}, desired=ceils.AtMost(-8)) == [0, pytest.approx(-8, rel=0.01)]


def test_wachter_changes_fewer_features_under_l1_than_under_squared_distance():
    data = load_sample("law").data.drop(columns="sex")
    goal = {"target": "first-year grade", "desired": ceils.AtLeast(0)}
    explainer = ceils.fit(data, graph_of(data.columns), **goal)
    rows = data[explainer.score(data) < 0].head(100)

    def changed(cost):
        result = explainer.explain(rows, engine="wachter", space="feature", cost=cost)
        assert (result.status == "found").all()
        return (result.counterfactual != result.factual).sum(axis=1).mean()

    assert changed("l1_mad") < min(changed("l2"), changed("l2_scaled"))


def test_wachter_switches_levels_and_crosses_a_plateau():
    columns = {"x": range(90), "job": ["a", "b", "c"] * 30, "car": ["no", "yes"] * 45}
    explainer = known(
        columns, lambda t: 1.0 * (t["x"] > 20) + (t["job"] == "c") + (t["car"] == "yes"), 3
    )
    result = explainer.explain(one(x=1, job="a", car="no"), engine="wachter")
    assert result.status.item() == "found"
    assert result.counterfactual.iloc[0, 1:].tolist() == ["c", "yes"]

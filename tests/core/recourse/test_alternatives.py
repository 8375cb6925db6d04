import itertools

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.analysis.usage import is_change
from ceils_core.recourse import alternatives
from tests.helpers import fitted_sample, known, one
from tests.random_worlds import RandomWorld


def acted_on(result):
    return [set(line.index[line]) for _, line in is_change(result.action).iterrows()]


def brute_force(plans, most_actions):
    mains, costs = [], []
    for parts in sorted(plans, key=lambda parts: sum(parts.values())):
        if len(parts) <= most_actions and not any(main <= set(parts) for main in mains):
            mains.append({name for name, x in parts.items() if x >= max(parts.values()) / 10})
            costs.append(sum(parts.values()))
    return costs[:5]


@pytest.mark.parametrize("seed", range(40))
def test_alternatives_agree_with_brute_force(seed, monkeypatch):
    # Half the seeds take the route for many features, which searches only the subsets it must.
    monkeypatch.setattr(alternatives, "FEW_FEATURES", 6 * (seed % 2))
    world = RandomWorld.draw(seed, most_features=4, size=3).with_known_equations()
    if seed % 4 < 2:
        world.rules = {name: ceils.Rule(effort=x.effort) for name, x in world.rules.items()}
    explainer = world.explainer()
    for (row, before), cap in zip(world.denied(3), (4, 2, 1), strict=False):
        result = explainer.alternatives(row, world.rules, max_actions=cap)
        expected = brute_force(world.plans(before), cap)
        assert result.exhaustive.all()
        assert list(result.status) == (["found"] * len(expected) or ["not_found"])
        np.testing.assert_allclose(result.cost.dropna(), expected)


def test_many_features_give_the_five_cheapest_routes_in_order():
    names = [f"x{j}" for j in range(12)]
    gains = np.array([60, 40, 30, 24, 20, 15, 12, 10, 8, 6, 5, 4])
    explainer = known(dict.fromkeys(names, range(101)), lambda rows: rows[names] @ gains, 120)
    result = explainer.alternatives(one(**dict.fromkeys(names, 0)))
    assert list(result.status.index) == [1, 2, 3, 4, 5]
    for rank, (name, gain) in enumerate(zip(names[:5], gains, strict=False), start=1):
        assert result.action.loc[rank].idxmax() == name
        assert result.action.loc[rank].sum() == np.ceil(120 / gain)
    assert not result.exhaustive.any()


def test_a_plan_and_the_same_with_a_top_up_are_not_both_offered():
    explainer = known({"a": range(101), "b": range(101)}, lambda x: 10 * x.a + x.b, 501)
    result = explainer.alternatives(one(a=0, b=0), {"b": ceils.Rule(effort=0.5)})
    assert result.action.to_numpy().tolist() == [[50, 1]]


@pytest.mark.parametrize("name", ["loans", "adult"])
def test_alternatives_on_a_sample_are_real_and_distinct(name):
    project, explainer, denied = fitted_sample(name)
    rules = project.active_rules
    for i in range(4):
        row = denied.iloc[[i]]
        result = explainer.alternatives(row, rules, margin=0.1, max_actions=2)
        rows = row.iloc[[0] * len(result.cost)].set_axis(result.cost.index)
        assert (explainer.score(explainer.simulate(rows, result.action, rules)) > 0.6).all()
        assert result.cost.is_monotonic_increasing
        assert (
            result.cost[1] <= explainer.explain(row, rules, margin=0.1, max_actions=2).cost.item()
        )
        assert max(map(len, acted_on(result))) <= 2
        assert not any(a <= b for a, b in itertools.combinations(acted_on(result), 2))


def test_rows_without_plans_and_bad_requests():
    explainer = known({"x": range(11)}, lambda rows: rows.x, 5)
    for x, status in ((7, "already"), (np.nan, "skipped")):
        assert explainer.alternatives(one(x=x)).status.to_dict() == {1: status}
    assert explainer.alternatives(pd.Series({"x": 1}), count=1).action.x.tolist() == [4]
    assert explainer.alternatives(one(x=1), {"x": "immutable"}).status.tolist() == ["not_found"]
    with pytest.raises(ceils.InputError, match="Give one row"):
        explainer.alternatives(pd.DataFrame({"x": [1, 2]}))
    with pytest.raises(ceils.InputError, match="at most 5"):
        explainer.alternatives(one(x=1), count=6)


def test_every_alternative_has_the_bound_of_the_cheapest():
    explainer = known({"x": [0, 1, 2, 3], "z": [0, 1, 2, 3]}, lambda x: 3 * x["x"] + x["z"], 3)
    result = explainer.alternatives(explainer.data.head(1))
    assert result.cost[1] < result.cost[2]
    assert (result.lower_bound == result.cost[1]).all()


def test_the_best_plan_is_previewed_once_before_the_search_for_others(monkeypatch):
    monkeypatch.setattr(alternatives, "FEW_FEATURES", 0)
    _, explainer, denied = fitted_sample("german")
    row, previews = denied.head(1), []
    ways = explainer.alternatives(row, preview=previews.append)
    assert len(ways.cost) > 1
    assert [x.cost.tolist() for x in previews] == [explainer.explain(row).cost.tolist()]

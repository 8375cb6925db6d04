import numpy as np
import pandas as pd
import pytest

from ceils_core.recourse.constraints.rules import FROZEN
from tests.linked_worlds import LinkedWorld
from tests.random_worlds import LEVELS, STEPS, RandomWorld


@pytest.mark.parametrize("seed", range(60))
def test_every_plan_reaches_the_goal_and_breaks_no_rule(seed):
    world = RandomWorld.draw(seed, most_features=7, size=25)
    explainer, rows = world.explainer(), world.data.head(10)
    pd.testing.assert_frame_equal(
        explainer.simulate(rows, rows[[]], world.rules), rows, check_exact=True
    )

    result = explainer.explain(rows, world.rules)
    assert (result.status == "already").tolist() == list(world.model(rows) >= world.bound)
    found = result.status == "found"
    assert result.counterfactual[result.status == "not_found"].isna().all(axis=None)
    before, after = world.codes(rows[found]), world.codes(result.counterfactual[found])
    assert (world.points(after) >= world.bound).all()
    replayed = world.codes(explainer.simulate(rows[found], result.action[found], world.rules))
    for name, kind in world.kinds.items():
        np.testing.assert_array_equal(replayed[name], after[name])
        action, knock_on = result.action[name][found], result.knock_on[name][found]
        if kind in STEPS:
            np.testing.assert_allclose(before[name] + knock_on + action, after[name])
            assert (action % STEPS[kind] == 0).all()
        else:
            followed = knock_on.where(knock_on.notna(), rows[name][found])
            action = after[name] - np.array([LEVELS[kind].index(level) for level in followed])
        check_rule(world, name, before[name], np.asarray(action), after[name])


def check_rule(world, name, before, action, after):
    mode, bound = world.mode(name), world.rules[name].bind_value
    assert all(end in world.may_end_at(name, own) for own, end in zip(before, after, strict=True))
    if mode in FROZEN:
        assert not action.any()
    if mode == "immutable":
        np.testing.assert_array_equal(after, before)
    if way := {"increase_only": 1, "decrease_only": -1}.get(mode):
        assert (way * action >= 0).all()
        assert not bound or (way * (after - before) >= 0).all()


@pytest.mark.parametrize("seed", range(60))
def test_an_exhaustive_search_agrees_with_brute_force(seed):
    world = RandomWorld.draw(seed, most_features=3, size=5).with_known_equations()
    rows = world.data[world.model(world.data) < world.bound].head(6)
    result = world.explainer().explain(rows, world.rules)
    expected = [world.cheapest(row) for row in pd.DataFrame(world.codes(rows)).to_dict("records")]
    assert result.exhaustive.all()
    np.testing.assert_allclose(result.cost, expected)


@pytest.mark.parametrize("seed", range(10))
def test_with_every_kind_of_constraint_no_plan_is_illegal_missed_or_much_dearer(seed):
    for ours, least, is_legal, exhaustive in LinkedWorld(seed).outcomes(3):
        assert is_legal
        assert ours == pytest.approx(least, rel=1e-9 if exhaustive else 0.05, nan_ok=True)

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.recourse.constraints.rules import FROZEN
from ceils_core.sharing.difficulty import EASES, TIME, markable, tightened
from tests.borrowers import HOMES, borrowers
from tests.core.recourse.test_properties import check_rule
from tests.helpers import known, one
from tests.random_worlds import LEVELS, STEPS, RandomWorld


def project_of(explainer, rules):
    return replace(explainer._project, rules=rules), explainer._fit


@pytest.mark.parametrize("seed", range(30))
def test_whatever_a_person_marks_their_plans_obey_the_analysts_rules(seed):
    world, random = RandomWorld.draw(seed, most_features=6, size=12), np.random.default_rng(seed)
    explainer = world.explainer()
    project, fit = project_of(explainer, world.rules)
    assert list(markable(project, fit)) == [x for x in world.kinds if world.mode(x) not in FROZEN]
    for position in np.flatnonzero(world.model(world.data) < world.bound)[:3]:
        row = world.data.iloc[[position]]
        eases = {name: str(random.choice(EASES)) for name in world.kinds}
        own = tightened(project, fit, row, eases)

        # With the same knock-on effects as under the analyst's rules, whatever is done.
        for name in markable(own, fit):
            kind, code = world.kinds[name], world.codes(row)[name].item()
            for push in (-code, 3 - code) if kind in STEPS else LEVELS[kind][:2]:
                action = pd.DataFrame({name: [push]}, index=row.index)
                pd.testing.assert_frame_equal(
                    explainer.simulate(row, action, own.active_rules),
                    explainer.simulate(row, action, world.rules),
                )

        result = own.explainer(fit).explain(row)
        if result.status.item() != "found":
            continue
        before, after = world.codes(row), world.codes(result.counterfactual)
        assert world.points(after) >= world.bound
        for name, kind in world.kinds.items():
            action = result.action[name].to_numpy()
            if kind not in STEPS:
                followed = result.knock_on[name].dropna().tolist() or row[name].tolist()
                action = after[name] - LEVELS[kind].index(followed[0])
            check_rule(world, name, before[name], action, after[name])
            assert eases[name] != "impossible" or not action.any()


def test_hard_makes_a_step_five_times_as_dear():
    values = np.arange(21)
    explainer = known({"a": values, "b": values}, lambda x: 2 * x["a"] + x["b"], 10)
    project, fit = project_of(explainer, {"b": ceils.Rule(effort=2)})
    row = one(a=0, b=0)

    def plan(**eases):
        result = tightened(project, fit, row, eases).explainer(fit).explain(row)
        return result.action.iloc[0].tolist(), result.cost.item() * values.std(ddof=1)

    assert plan() == ([5, 0], pytest.approx(5))
    assert plan(a="hard") == ([0, 10], pytest.approx(20))
    assert plan(a="hard", b="impossible") == ([5, 0], pytest.approx(25))


@pytest.mark.parametrize(("mode", "push"), [("increase_only", -4), ("decrease_only", 4)])
def test_impossible_keeps_a_bound_value_from_slipping(mode, push):
    values = np.arange(21)
    mechanisms = {"b": lambda parents: parents["a"]}
    explainer = known(
        {"a": values, "b": values}, lambda x: x["a"], 30, [("a", "b")], mechanisms=mechanisms
    )
    project, fit = project_of(explainer, {"b": ceils.Rule(mode, bind_value=True)})
    row = one(a=10, b=10)
    rules = tightened(project, fit, row, {"b": "impossible"}).active_rules
    assert explainer.simulate(row, one(a=push), rules)["b"].item() == 10
    assert explainer.simulate(row, one(a=-push), rules)["b"].item() == 10 - push


def test_a_group_takes_one_mark_and_so_does_time():
    project, fit = borrowers(dict.fromkeys(HOMES, ceils.Rule()))
    row, homes = project.data.iloc[[1]], "owns / rents / lodges"
    assert list(markable(project, fit)) == [TIME, "debt", "cards", "paid", homes]

    def plan(marks):
        result = tightened(project, fit, row, marks).explainer(fit).explain(row)
        return result.months.item(), result.counterfactual["owns"].item()

    assert plan({}) == (3, 0)
    assert plan({TIME: "hard"}) == plan({TIME: "impossible"}) == (0, 1)
    assert plan({TIME: "hard", homes: "hard"}) == (3, 0)
    assert pd.isna(list(plan({TIME: "impossible", homes: "impossible"}))).all()

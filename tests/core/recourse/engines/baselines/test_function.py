"""The baseline engines, and the protocol that they share with a user's own."""

import numpy as np
import pytest

import ceils_core as ceils
from tests.core.recourse.engines.baselines.shared import SPACES
from tests.helpers import fitted_sample, known, one


def nearest_yes(task):
    points = np.full(task.start.shape, np.nan)
    for row in range(len(task)):
        options = task.examples.clip(task.low[row], task.high[row])
        options = options[task.chance(row, options) > 0.5]
        if len(options):
            points[row] = options[task.cost(row, options).argmin()]
    return points


@pytest.mark.parametrize("name", ["loans", "adult", "law"])
@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("engine", ["wachter", "fgsm", nearest_yes])
def test_engines_obey_the_rules_and_never_beat_the_native_one_by_much(name, space, engine):
    project, explainer, denied = fitted_sample(name)
    rows, rules = denied.head(20), project.active_rules
    result = explainer.explain(rows, rules, engine=engine, space=space)
    found = result.status == "found"
    after, before = result.counterfactual[found], result.factual[found]
    assert found.mean() >= 0.4
    assert (explainer.score(after) >= explainer._fit.goal.cutoff).all()
    frozen = ["immutable"] + ["non_actionable"] * (space == "feature")
    still = [feature for feature, rule in rules.items() if rule.mode in frozen]
    assert (after[still] == before[still]).all(axis=None)
    if space == "latent":
        assert not result.broken_rules.map(bool).any()
        assert (explainer.explain(rows, rules).cost[found] <= 1.1 * result.cost[found]).all()


def test_rounding_does_not_undo_an_engines_success():
    explainer = known({"x": range(21)}, lambda t: t["x"], 10.4)
    to_the_edge = lambda task: task.start + 2.41 / np.std(range(21), ddof=1)  # noqa: E731
    assert explainer.explain(one(x=8), engine=to_the_edge).counterfactual["x"].item() == 11
    assert (
        explainer.explain(one(x=8), engine=lambda t: t.start * np.nan).status.item() == "not_found"
    )
    with pytest.raises(ValueError, match="read-only"):
        explainer.explain(one(x=8), engine=lambda task: task.start.fill(1))
    with pytest.raises(ceils.InputError, match=r"must give numbers of shape \(1, 1\)"):
        explainer.explain(one(x=8), engine=lambda _: None)

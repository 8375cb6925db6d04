"""What happens between an engine and the gate."""

import numpy as np
import pytest

import ceils_core as ceils
from ceils_core.recourse.engines.engine import Engine, Proposal
from tests.helpers import known, one


def fickle(fails):
    """A model that takes back its yes for these values when it is asked about them alone."""
    return known({"x": range(11)}, lambda t: t.x - 9 * (len(t) == 1) * t.x.isin(fails), 5)


def test_where_the_gate_refuses_the_best_the_next_is_tried_and_nothing_is_proved():
    for ask in (ceils.Explainer.explain, ceils.Explainer.alternatives):
        result = ask(fickle([5, 6]), one(x=0))
        assert (result.action.x.item(), result.exhaustive.item()) == (7, False)
    assert fickle([]).explain(one(x=0)).exhaustive.item()


def test_where_the_gate_refuses_everything_no_plan_is_not_said_to_be_proved():
    result = fickle(range(11)).explain(one(x=0))
    assert (result.status.item(), result.exhaustive.item()) == ("not_found", False)
    assert result.reason.item().startswith("The search found no action")


class OneFeature(Engine):
    """Tries each whole step of each feature alone. It is all that a new engine needs."""

    note = "One feature only."

    def propose(self, problem):
        room, best = problem.room, np.zeros(problem.values.shape)
        cost = np.full(len(problem), np.inf)
        rows = np.arange(len(problem))
        for j in np.flatnonzero(room.actionable):
            for steps in range(1, 11):
                actions = np.zeros_like(best)
                actions[:, j] = steps * problem.steps[j]
                flow, verdict = problem.judge(rows, actions)
                better = verdict.success & (problem.cost(rows, flow.actions) < cost)
                best[better], cost[better] = (
                    flow.actions[better],
                    problem.cost(rows, flow.actions)[better],
                )
        return Proposal(best, np.isfinite(cost))

    def why_unavailable(self, space):
        return "" if space == "latent" else "It needs latent space."


def test_an_engine_is_one_class_that_says_what_it_supports():
    explainer = known({"a": range(11), "b": range(11)}, lambda t: t.a + 2 * t.b, 8)
    result = explainer.explain(one(a=0, b=0), {"b": ceils.Rule(maximum=3)}, engine=OneFeature())
    assert (result.action.iloc[0].tolist(), result.reason.item()) == ([8, 0], "One feature only.")
    with pytest.raises(ceils.InputError, match="needs latent space"):
        explainer.explain(one(a=0, b=0), engine=OneFeature(), space="feature")

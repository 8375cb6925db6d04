"""The fast gradient sign method: an adversarial step, to contrast with advice."""

from dataclasses import replace

import numpy as np

from ceils_core.errors import InputError
from ceils_core.recourse.engines.baselines.relaxed import (
    judge_fractions,
    shift_limits,
    slopes,
    to_whole_steps,
)
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem

EPSILONS = np.geomspace(1e-3, 8, 96)  # In standard deviations.
NUDGE = 1e-3
PROBES = 64


class Fgsm(Engine):
    note = "This is an adversarial step, shown for contrast. It is not advice."

    def propose(self, problem: Problem) -> Proposal:
        """Move every number by the same, smallest epsilon that changes the answer."""
        rows = np.arange(len(problem))
        spreads = np.array([feature.std for feature in problem.features])
        _check_differentiable(problem)
        (down, up), best = shift_limits(problem), np.zeros_like(problem.room.factual)
        signs = np.sign(slopes(problem, rows, best, NUDGE * spreads))
        for epsilon in EPSILONS:
            step = (epsilon * spreads * signs[rows]).clip(down[rows], up[rows])
            actions, verdict = to_whole_steps(problem, rows, step)
            best[rows[verdict.success]] = actions[verdict.success]
            if not len(rows := rows[~verdict.success]):
                break
        return Proposal(best, best.any(axis=1))


def _check_differentiable(problem: Problem) -> None:
    """Trees give the very same score after a small nudge, on one side of it at least."""
    count = len(examples := problem.examples[:PROBES])
    probe = replace(problem.take(np.zeros(count, dtype=np.intp)), values=examples, space="feature")
    sizes = [(feature.kind != "unordered") * feature.std for feature in problem.features]
    # Unequal, so that they can't cancel out.
    nudges = np.tile(NUDGE * np.array(sizes) * np.linspace(0.05, 0.1, len(sizes)), (count, 1))
    below, at, above = (
        judge_fractions(probe, np.arange(count), way * nudges).scores for way in (-1, 0, 1)
    )
    if np.mean((below != at) & (above != at)) < 0.25:
        raise InputError(
            "The fgsm engine needs a model whose score has a slope in some numeric feature, such "
            "as a network. This one is flat between its steps, as trees are."
        )

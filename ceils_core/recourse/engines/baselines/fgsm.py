"""The fast gradient sign method: an adversarial step, to contrast with advice."""

from dataclasses import replace

import numpy as np

from ceils_core.errors import InputError
from ceils_core.recourse.engines.baselines.relaxed import judge_fractions, room, slopes, whole_steps
from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.problem import Problem, Proposal
from ceils_core.recourse.propagation import World

EPSILONS = np.geomspace(1e-3, 8, 96)  # In standard deviations.
NUDGE = 1e-3
PROBES = 64


class Fgsm:
    note = "This is an adversarial step, shown for contrast. It is not advice."

    def __call__(self, task: Task) -> Proposal:
        """Move every number by the same, smallest epsilon that changes the answer."""
        problem, rows = task.problem, np.arange(len(task))
        spreads = np.array([feature.std for feature in task.features])
        _check_differentiable(problem)
        (down, up), best = room(problem), np.zeros_like(problem.world.factual)
        signs = np.sign(slopes(problem, rows, best, NUDGE * spreads))
        for epsilon in EPSILONS:
            step = (epsilon * spreads * signs[rows]).clip(down[rows], up[rows])
            actions, verdict = whole_steps(problem, rows, step)
            best[rows[verdict.reached]] = actions[verdict.reached]
            if not len(rows := rows[~verdict.reached]):
                break
        return Proposal(best, np.zeros(len(task), dtype=bool))


def _check_differentiable(problem: Problem) -> None:
    """Trees give the very same score after a small nudge, on one side of it at least."""
    world, examples = problem.world, problem.examples[:PROBES]
    count = len(examples)
    probe = replace(
        problem,
        world=World(world.causal.without_edges(), world.limits, examples),
        others=None if problem.others is None else problem.others.iloc[[0] * count],
        sides=np.ones(count),
    )
    sizes = [(feature.kind != "unordered") * feature.std for feature in world.causal.features]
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

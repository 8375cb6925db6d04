"""Wachter et al.: minimise lambda * (shortfall of the score)^2 + distance, as lambda grows."""

import numpy as np

from ceils_core.recourse.problem import Problem, Proposal
from ceils_core.recourse.relaxed import judge_fractions, may_set, room, slopes, whole_steps
from ceils_core.recourse.task import Task
from ceils_core.types import Floats, Indices

STEPS = 90
GROWTH = 1.1  # Of lambda, at each step.
OVERSHOOT = 0.002  # A squared loss nears its target from outside, so the target lies just inside.
NUDGE = 0.02  # In standard deviations, as is the longest stride.
STRIDE = 1.0
SWITCHES = 3


class Wachter:
    def __call__(self, task: Task) -> Proposal:
        problem = task.problem
        starts = _level_choices(problem)
        rows, choice = np.nonzero(starts.any(axis=2) | (np.arange(starts.shape[1]) == 0))
        costs = np.full(starts.shape[:2], np.inf)
        starts[rows, choice], costs[rows, choice] = _descend(problem, rows, starts[rows, choice])
        best = starts[np.arange(len(task)), costs.argmin(axis=1)]
        return Proposal(best, np.zeros(len(task), dtype=bool))


def _level_choices(problem: Problem) -> Floats:
    """Categories have no slope, so each of a few settings of them gets a descent of its own.

    These are: no switch, each of the most helpful switches alone, and those together.
    """
    count, width = problem.world.factual.shape
    rows = np.arange(count)
    levels, gains = np.zeros((2, count, width))
    before = judge_fractions(problem, rows, levels).slack
    for j in np.flatnonzero(problem.cost.sets_level & problem.world.actionable).tolist():
        row, level = np.nonzero(allowed := may_set(problem, j))
        gain = np.zeros(allowed.shape)
        switches = np.outer(level + 1, np.eye(width)[j])
        gain[row, level] = judge_fractions(problem, row, switches).slack - before[row]
        gains[:, j] = gain.max(axis=1)
        levels[:, j] = np.where(gains[:, j] > 1e-9, gain.argmax(axis=1) + 1, 0)
    rank, useful = (-gains).argsort(axis=1).argsort(axis=1), np.count_nonzero(levels, axis=1)
    alone = [rank == place for place in range(SWITCHES)]
    together = [(rank < size) & (useful >= size)[:, None] for size in range(2, SWITCHES + 1)]
    everything = (rank >= 0) & (useful > SWITCHES)[:, None]
    return levels[:, None] * np.stack([rank < 0, *alone, *together, everything], axis=1)


def _descend(problem: Problem, rows: Indices, levels: Floats) -> tuple[Floats, Floats]:
    """Proximal gradient descent, which under L1 leaves unneeded features at exactly 0."""
    cost, (down, up) = problem.cost, (limit[rows] for limit in room(problem))
    spreads = np.array([feature.std for feature in problem.world.causal.features])
    unit = cost.weights ** (-1 / cost.power)  # The shift that costs 1.
    least_nudge = np.where(problem.model.takes_fractions, 0, problem.steps)
    nudges = np.tile(np.maximum(NUDGE * spreads, least_nudge), (len(rows), 1))
    shifts, best, best_cost = levels * 0, levels * 0, np.full(len(rows), np.inf)
    slack = judge_fractions(problem, rows, levels).slack
    aim, pull = OVERSHOOT * np.abs(slack), np.zeros(len(rows))
    for _ in range(STEPS):
        gradient = slopes(problem, rows, levels + shifts, nudges)
        nudges[~gradient.any(axis=1)] *= 2  # On a plateau of a tree, look further.
        gradient[np.where(gradient > 0, shifts >= up, shifts <= down)] = 0
        # The step size is one over the loss's curvature, and so lands on the linearised target.
        curvature = np.maximum(np.square(gradient * unit).sum(axis=1), 1e-100)
        move = (np.maximum(aim - slack, 0) / curvature)[:, None] * gradient * unit**2
        move /= np.maximum(np.abs(move / spreads).max(axis=1, keepdims=True) / STRIDE, 1)

        # `pull` is the step size times the distance's weight, which falls as lambda grows.
        first = np.abs(move / unit).max(axis=1) / 2 if cost.power == 1 else 0.5
        pull = np.where(pull > 0, pull / GROWTH, first)
        shifts = _shrink(shifts + move, pull[:, None], unit, cost.power).clip(down, up)

        slack = judge_fractions(problem, rows, levels + shifts).slack
        actions, rounded = whole_steps(problem, rows, levels + shifts)
        costs = np.where(rounded.reached, cost(actions), np.inf)
        better = costs < best_cost
        best[better], best_cost[better] = actions[better], costs[better]
        undone = (slack > 0) & np.isinf(best_cost)  # By rounding, so aim further.
        aim = np.where(undone, 1.5 * aim - np.minimum(rounded.slack, 0) / 2, aim)
    return best, best_cost


def _shrink(shifts: Floats, pull: Floats, unit: Floats, power: int) -> Floats:
    if power == 1:
        return np.sign(shifts) * np.maximum(np.abs(shifts) - pull * unit, 0)
    return shifts / (1 + 2 * pull)

"""Wachter et al.: minimise lambda * (shortfall of the score)^2 + distance, as lambda grows."""

import numpy as np

from ceils_core.recourse.costs import PowerCost
from ceils_core.recourse.engines.baselines.relaxed import (
    judge_fractions,
    shift_limits,
    slopes,
    to_whole_steps,
)
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Indices, Mask

STEPS = 32
BISECTIONS = 26
OVERSHOOT = 0.002  # A squared loss nears its target from outside, so the target lies just inside.
NUDGE = 0.02  # In standard deviations, as is the first stride.
STRIDE = 1.5
SETTLING = 0.82  # How the stride shrinks once the target is within it.
LOOSENESS = 30  # Under L1, a weak pull towards the last shifts breaks ties between features.
SWITCHES = 3


class Wachter(Engine):
    def propose(self, problem: Problem) -> Proposal:
        starts = _level_choices(problem)
        rows, choice = np.nonzero(starts.any(axis=2) | (np.arange(starts.shape[1]) == 0))
        costs = np.full(starts.shape[:2], np.inf)
        starts[rows, choice], costs[rows, choice] = _descend(problem, rows, starts[rows, choice])
        best = starts[np.arange(len(problem)), costs.argmin(axis=1)]
        return Proposal(best, np.isfinite(costs.min(axis=1)))


def _level_choices(problem: Problem) -> Floats:
    """Categories have no slope, so each of a few settings of them gets a descent of its own.

    These are: no switch, each of the most helpful switches alone, and those together.
    """
    count, width = problem.room.factual.shape
    rows = np.arange(count)
    levels, gains = np.zeros((2, count, width))
    before = judge_fractions(problem, rows, levels).slack
    for j in np.flatnonzero(problem.prices.simple.sets_level & problem.room.actionable).tolist():
        row, level = np.nonzero(allowed := problem.room.may_set(j))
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
    """Each step raises lambda until the linearised loss leaves half the shortfall of the last."""
    down, up = (limit[rows] for limit in shift_limits(problem))
    spreads = np.array([feature.std for feature in problem.features])
    least_nudge = np.where(problem.model.takes_fractions, 0, problem.steps)
    nudges = np.tile(np.maximum(NUDGE * spreads, least_nudge), (len(rows), 1))
    shifts, best, best_cost = levels * 0, levels * 0, np.full(len(rows), np.inf)
    slack = judge_fractions(problem, rows, levels).slack
    shortfall, aim = np.maximum(-slack, 0), OVERSHOOT * np.abs(slack)
    stride = np.full(len(rows), STRIDE)
    for step in range(1, STEPS + 1):
        gradient = slopes(problem, rows, levels + shifts, nudges)
        nudges[~gradient.any(axis=1)] *= 2  # On a plateau of a tree, look further.
        reach = stride[:, None] * spreads
        box = np.maximum(down, shifts - reach), np.minimum(up, shifts + reach)
        gain = aim - shortfall / 2**step - slack
        shifts, enough = _minimise(problem.prices.simple, shifts, gradient, gain, box, reach)
        stride *= np.where(enough, SETTLING, 1)

        slack = judge_fractions(problem, rows, levels + shifts).slack
        actions, rounded = to_whole_steps(problem, rows, levels + shifts)
        costs = np.where(rounded.success, problem.cost(rows, actions), np.inf)
        better = costs < best_cost
        best[better], best_cost[better] = actions[better], costs[better]
        undone = (slack > 0) & np.isinf(best_cost)  # By rounding, so aim further.
        aim = np.where(undone, 1.5 * aim - np.minimum(rounded.slack, 0) / 2, aim)
    return best, best_cost


def _minimise(
    cost: PowerCost,
    shifts: Floats,
    gradient: Floats,
    gain: Floats,
    box: tuple[Floats, Floats],
    reach: Floats,
) -> tuple[Floats, Mask]:
    """The nearest shifts in the box that should bring the gain, and whether any do.

    At the loss's minimum, the distance's slope is the score's times a pull of 2 * lambda *
    shortfall. So the search is for the least pull that is enough.
    """
    rates = gradient / cost.weights

    def pulled(log_pull: Floats) -> Floats:
        drive = np.exp(log_pull)[:, None] * rates
        if cost.power == 2:
            return (drive / 2).clip(*box)
        free = shifts + LOOSENESS * reach * drive
        return (np.sign(free) * np.maximum(np.abs(free) - LOOSENESS * reach, 0)).clip(*box)

    def is_enough(log_pull: Floats) -> Mask:
        return ((pulled(log_pull) - shifts) * gradient).sum(axis=1) >= gain

    low, high = np.full((2, len(shifts)), [[-60.0], [60.0]])
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        enough = is_enough(middle)
        low, high = np.where(enough, low, middle), np.where(enough, middle, high)
    # With no slope there is nothing to gain, and what was reached is kept.
    moved = np.where(gradient.any(axis=1, keepdims=True), pulled(high), shifts)
    return moved, is_enough(high)

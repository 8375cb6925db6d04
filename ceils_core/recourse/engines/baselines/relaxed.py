"""The problem without whole steps, for engines that follow slopes, and the way back to them."""

import numpy as np

from ceils_core.recourse.problem import Problem, Verdict
from ceils_core.types import Floats, Indices

BLOCK = 16_384


def shift_limits(problem: Problem) -> tuple[Floats, Floats]:
    """The lowest and highest shift that the room leaves each row. A level has neither."""
    room, shifts = problem.room, ~problem.prices.simple.sets_level & problem.room.open
    down = np.maximum(room.low - room.factual, -room.most_down)
    up = np.minimum(room.high - room.factual, room.most_up)
    return down * (room.may_lower & shifts), up * (room.may_raise & shifts)


def judge_fractions(problem: Problem, rows: Indices, actions: Floats) -> Verdict:
    """Score actions with nothing rounded that the model can take as it is."""
    takes = problem.model.takes_fractions
    actions = np.where(takes, actions, problem.whole_steps(actions))
    flow = problem.propagator.propagate(rows, actions, unrounded=takes, clip=True)
    return problem.judge_values(rows, flow.values)


def slopes(problem: Problem, rows: Indices, actions: Floats, nudges: Floats) -> Floats:
    """The slack gained for each unit of shift, over `nudges` either way within the rules."""
    down, up = (limit[rows] for limit in shift_limits(problem))
    ends = np.stack([np.maximum(actions - nudges, down), np.minimum(actions + nudges, up)])
    point, j = np.nonzero(up > down)
    gradient = np.zeros_like(actions)
    for start in range(0, len(point), BLOCK):
        i, k = point[start : start + BLOCK], j[start : start + BLOCK]
        probes = actions[np.tile(i, 2)]
        probes[np.arange(len(probes)), np.tile(k, 2)] = ends[:, i, k].ravel()
        below, above = judge_fractions(problem, rows[np.tile(i, 2)], probes).slack.reshape(2, -1)
        gradient[i, k] = (above - below) / (ends[1, i, k] - ends[0, i, k])
    return gradient


def to_whole_steps(problem: Problem, rows: Indices, actions: Floats) -> tuple[Floats, Verdict]:
    """Round to the nearest steps. Where those fail, round one action outward, or else all."""
    steps = actions / problem.steps
    nearest, outward = np.rint(steps), np.sign(steps) * np.ceil(np.abs(steps) - 1e-6)
    rounded, verdict = _attempt(problem, rows, nearest)
    inward = (nearest != outward) & ~verdict.success[:, None]
    point, choice = np.nonzero(np.column_stack([inward, inward.sum(axis=1) > 1]))
    if len(point):
        masks = np.vstack([np.eye(steps.shape[1], dtype=bool), np.ones(steps.shape[1], dtype=bool)])
        tried = np.where(masks[choice], outward[point], nearest[point])
        options, second = _attempt(problem, rows[point], tried)
        order = np.lexsort([problem.cost(rows[point], options), ~second.success])
        cheapest = order[np.unique(point[order], return_index=True)[1]]
        won = cheapest[second.success[cheapest]]
        rounded[point[won]], verdict.success[point[won]] = options[won], True
        verdict.scores[point[won]], verdict.slack[point[won]] = (
            second.scores[won],
            second.slack[won],
        )
    return rounded, verdict


def _attempt(problem: Problem, rows: Indices, steps: Floats) -> tuple[Floats, Verdict]:
    flow, verdict = problem.judge(rows, steps * problem.steps)
    return flow.actions, verdict

"""The problem without whole steps, for engines that follow slopes, and the way back to them."""

import numpy as np

from ceils_core.recourse.problem import Problem, Verdict
from ceils_core.types import Floats, Indices, Mask

BLOCK = 16_384


def room(problem: Problem) -> tuple[Floats, Floats]:
    """The lowest and highest shift that the rules leave each row. A level has neither."""
    world, shifts = problem.world, ~problem.cost.sets_level
    lowers, raises = np.array([(limit.may_lower, limit.may_raise) for limit in world.limits]).T
    down, up = world.low - world.factual, world.high - world.factual
    return down * (lowers & shifts), up * (raises & shifts)


def may_set(problem: Problem, j: int) -> Mask:
    """For each row and level of the unordered category j, whether the row may take or keep it."""
    world, limit = problem.world, problem.world.limits[j]
    own, codes = world.factual[:, [j]], np.arange(float(len(world.causal.features[j].levels)))
    listed = world.may_become(j, np.arange(len(own))[:, None], codes[None, :])
    return (codes == own) | (listed & np.where(codes > own, limit.may_raise, limit.may_lower))


def judge_fractions(problem: Problem, rows: Indices, actions: Floats) -> Verdict:
    """Score actions with nothing rounded that the model can take as it is."""
    takes = problem.model.takes_fractions
    actions = np.where(takes, actions, np.rint(actions / problem.steps) * problem.steps)
    flow = problem.world.propagate(rows, actions, unrounded=takes, clip=True)
    return problem.judge_values(rows, flow.values)


def slopes(problem: Problem, rows: Indices, actions: Floats, nudges: Floats) -> Floats:
    """The slack gained for each unit of shift, over `nudges` either way within the rules."""
    down, up = (limit[rows] for limit in room(problem))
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


def whole_steps(problem: Problem, rows: Indices, actions: Floats) -> tuple[Floats, Verdict]:
    """Round to the nearest steps. Where those fail, round one action outward, or else all."""
    steps = actions / problem.steps
    nearest, outward = np.rint(steps), np.sign(steps) * np.ceil(np.abs(steps) - 1e-6)
    rounded, verdict = _attempt(problem, rows, nearest)
    inward = (nearest != outward) & ~verdict.reached[:, None]
    point, choice = np.nonzero(np.column_stack([inward, inward.sum(axis=1) > 1]))
    if len(point):
        masks = np.vstack([np.eye(steps.shape[1], dtype=bool), np.ones(steps.shape[1], dtype=bool)])
        tried = np.where(masks[choice], outward[point], nearest[point])
        options, second = _attempt(problem, rows[point], tried)
        order = np.lexsort([problem.cost(options), ~second.reached])
        cheapest = order[np.unique(point[order], return_index=True)[1]]
        won = cheapest[second.reached[cheapest]]
        rounded[point[won]], verdict.reached[point[won]] = options[won], True
        verdict.scores[point[won]], verdict.slack[point[won]] = (
            second.scores[won],
            second.slack[won],
        )
    return rounded, verdict


def _attempt(problem: Problem, rows: Indices, steps: Floats) -> tuple[Floats, Verdict]:
    flow = problem.world.propagate(rows, steps * problem.steps, confine=True)
    return flow.actions, problem.judge(rows, flow)

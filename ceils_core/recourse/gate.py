"""The one place where a proposal becomes a plan. No engine is trusted."""

from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import Flow, World
from ceils_core.table.steps import tidy
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Checked:
    """`leans_on_levels` marks plans that fail unless an unordered category follows by itself."""

    flow: Flow
    scores: Floats
    passed: Mask
    leans_on_levels: Mask


def gate(problem: Problem, proposed: Floats) -> Checked:
    """Round the actions to whole steps, propagate them, check every rule and score again."""
    world, rows = problem.world, np.arange(len(proposed))
    actions = np.rint(proposed / problem.steps) * problem.steps
    for j, feature in enumerate(world.causal.features):
        actions[:, j] = tidy(actions[:, j], feature.exact_decimals)
    flow = world.propagate(rows, actions)
    verdict = problem.judge(rows, flow)
    passed = verdict.reached & (np.count_nonzero(flow.actions, axis=1) <= problem.max_actions)
    for j in range(actions.shape[1]):
        passed &= _obeys(world, rows, flow, j)

    leans = passed & flow.knock_on[:, problem.cost.sets_level].any(axis=1)
    if leans.any():
        held = world.propagate(rows[leans], flow.actions[leans], hold_levels=True)
        leans[rows[leans]] = ~problem.judge_values(rows[leans], held.values).reached
    return Checked(flow, verdict.scores, passed, leans)


def _obeys(world: World, rows: Indices, flow: Flow, j: int) -> Mask:
    feature, limit = world.causal.features[j], world.limits[j]
    action, knock_on, final = flow.actions[:, j], flow.knock_on[:, j], flow.values[:, j]
    if feature.kind == "unordered":
        start = np.where(knock_on > 0, knock_on - 1, world.factual[:, j])
        action = np.where(action != 0, action - 1 - start, 0.0)
    if feature.is_category:
        within = world.may_become(j, rows, final)
    else:
        within = (final >= world.low[:, j]) & (final <= world.high[:, j])
    return within & ((action <= 0) | limit.may_raise) & ((action >= 0) | limit.may_lower)

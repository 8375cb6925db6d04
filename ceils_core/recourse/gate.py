"""The one place where a proposal becomes a plan. No engine is trusted."""

from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import Flow, World
from ceils_core.table.steps import tidy
from ceils_core.types import Floats, Mask


@dataclass(frozen=True, eq=False)
class Checked:
    """`leans_on_levels` marks plans that fail unless an unordered category follows by itself.

    `broken` marks, by row and feature, the rules that an ex post action breaks.
    """

    flow: Flow
    scores: Floats
    passed: Mask
    leans_on_levels: Mask
    broken: Mask


def gate(problem: Problem, proposed: Floats) -> Checked:
    """Round the actions to whole steps, propagate them, check every rule and score again."""
    world, rows = problem.world, np.arange(len(proposed))
    actions = np.rint(proposed / problem.steps) * problem.steps
    for j, feature in enumerate(world.causal.features):
        actions[:, j] = tidy(actions[:, j], feature.exact_decimals)
    flow = world.propagate(rows, actions)
    verdict = problem.judge(rows, flow)
    passed = verdict.reached & (np.count_nonzero(flow.actions, axis=1) <= problem.max_actions)
    broken = broken_rules(world, flow)
    passed &= ~broken.any(axis=1)
    if problem.in_feature_space:
        return _ex_post(problem, np.where(passed[:, None], flow.values, world.factual), passed)

    leans = passed & flow.knock_on[:, problem.cost.sets_level].any(axis=1)
    if leans.any():
        held = world.propagate(rows[leans], flow.actions[leans], hold_levels=True)
        leans[rows[leans]] = ~problem.judge_values(rows[leans], held.values).reached
    return Checked(flow, verdict.scores, passed, leans, broken)


def audit(problem: Problem, values: Floats) -> Checked:
    """Take counterfactuals as they are. They pass by reaching the goal, whatever they break."""
    values = np.where(problem.world.blank, problem.world.factual, values)
    given = ~np.isnan(values).any(axis=1)
    return _ex_post(problem, np.where(given[:, None], values, problem.world.factual), given)


def _ex_post(problem: Problem, values: Floats, eligible: Mask) -> Checked:
    verdict = problem.judge_values(np.arange(len(values)), values)
    flow = problem.causal_world.trace(values)
    broken = broken_rules(problem.causal_world, flow)
    return Checked(flow, verdict.scores, eligible & verdict.reached, eligible & False, broken)


def broken_rules(world: World, flow: Flow) -> Mask:
    return ~np.column_stack([_obeys(world, flow, j) for j in range(len(world.limits))])


def _obeys(world: World, flow: Flow, j: int) -> Mask:
    feature, limit = world.causal.features[j], world.limits[j]
    action, knock_on, final = flow.actions[:, j], flow.knock_on[:, j], flow.values[:, j]
    if feature.kind == "unordered":
        start = np.where(knock_on > 0, knock_on - 1, world.factual[:, j])
        action = np.where(action != 0, action - 1 - start, 0.0)
    if feature.is_category:
        within = world.may_become(j, np.arange(len(final)), final)
    else:
        within = (final >= world.low[:, j]) & (final <= world.high[:, j])
    return within & ((action <= 0) | limit.may_raise) & ((action >= 0) | limit.may_lower)

"""The one place where proposed actions become plans. No engine is trusted."""

import numpy as np

from ceils_core.errors import listing, quote
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import Flow, Propagator
from ceils_core.table.steps import STEP_DUST
from ceils_core.types import Floats, Mask


def gate(problem: Problem, actions: Floats) -> Plans:
    """Judge each row's actions as they are, and check them against the room as well."""
    flow, verdict = problem.judge(np.arange(len(problem)), actions, shorten=False)
    passed = verdict.success & ~broken_rules(problem.room, flow).any(axis=1)
    if problem.space == "feature":
        return ex_post(problem, flow.values, passed)
    plans = Plans.judged(flow, verdict.scores, passed, problem.cost)
    for row in np.flatnonzero(_leans_on_levels(problem, flow, passed)):
        changes = " and ".join(
            f"{quote(feature.name)} becoming {quote(feature.levels[int(code) - 1])}"
            for j, (feature, code) in enumerate(
                zip(problem.features, flow.knock_on[row], strict=True)
            )
            if feature.kind == "unordered" and code and not flow.actions[row, j]
        )
        plans.reason[row] = (
            f"This plan relies on {changes} as a knock-on effect, which is not certain."
        )
    return plans


def ex_post(problem: Problem, values: Floats, eligible: Mask) -> Plans:
    """Take counterfactuals as they are. They pass by reaching the goal, whatever they break."""
    room = problem.room
    values = np.where(eligible[:, None] & ~room.blank, values, room.factual)
    verdict = problem.judge_values(np.arange(len(problem)), values)
    flow = Propagator(problem.causal, room).trace(values)
    plans = Plans.judged(flow, verdict.scores, eligible & verdict.success, problem.cost)
    broken, rows = broken_rules(room, flow), np.arange(len(problem))
    for constraint, mask in problem.constraints.breaches(room, rows, flow.actions, values):
        broken[:, list(constraint.blames(room))] |= mask[:, None]
    plans.broken[:] = broken & plans.found[:, None]
    for row in np.flatnonzero(plans.broken.any(axis=1)):
        names = listing(problem.features[j].name for j in np.flatnonzero(plans.broken[row]))
        plans.reason[row] = f"Getting there breaks the rule or range of {names}."
    return plans


def broken_rules(room: Room, flow: Flow) -> Mask:
    """By row and feature, where an action or a final value lies outside the room."""
    return ~np.column_stack([_stays_inside(room, flow, j) for j in range(len(room.features))])


def _stays_inside(room: Room, flow: Flow, j: int) -> Mask:
    feature = room.features[j]
    action, knock_on, final = flow.actions[:, j], flow.knock_on[:, j], flow.values[:, j]
    if feature.kind == "unordered":
        start = np.where(knock_on > 0, knock_on - 1, room.factual[:, j])
        action = np.where(action != 0, action - 1 - start, 0.0)
    if feature.is_category:
        within = room.may_become(j, np.arange(len(final)), final)
    else:
        within = (final >= room.low[:, j]) & (final <= room.high[:, j])
    if feature.kind != "unordered" and room.has_limits:
        most = np.where(action > 0, room.most_up[:, j], room.most_down[:, j])
        within &= np.abs(action) <= most + feature.step * STEP_DUST
    direction = np.where(action > 0, room.may_raise[j], room.may_lower[j])
    return within & ((action == 0) | (direction & room.open[:, j]))


def _leans_on_levels(problem: Problem, flow: Flow, passed: Mask) -> Mask:
    """The plans that fail unless an unordered category follows by itself."""
    leans = passed & flow.knock_on[:, problem.prices.simple.sets_level].any(axis=1)
    if len(rows := np.flatnonzero(leans)):
        held = problem.propagator.propagate(rows, flow.actions[rows], hold_levels=True)
        leans[rows] = ~problem.judge_values(rows, held.values).success
    return leans

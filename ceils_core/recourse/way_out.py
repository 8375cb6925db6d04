"""For a row with no plan: how close it can get, and the smallest change of rules that gives one.

Smallest means the fewest changes, then the fewest changes of mode, then the least widening. A
feature that only follows is made actionable only if nothing else will do.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ceils_core.recourse.actions import decode_changes
from ceils_core.recourse.constraints.loosening import Loosening, loosenings
from ceils_core.recourse.constraints.rules import Rule, Rules, rules_by_feature
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.request import Request
from ceils_core.recourse.result import Result
from ceils_core.recourse.solving import Solved, solve
from ceils_core.types import Floats

GRID = 64  # Settings of the bounds that are searched in one batch.
MOST_SETS = 64  # Sets of changes tried one by one, before the rest are pruned greedily.
FIRST = np.zeros(1, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class WayOut:
    """`closest_action` gives the best score within the rules, and `exhaustive` says if that's sure.

    `changes` holds just the rules that must change, `rules` all of them once they have, and `plan`
    the result under those. With no way out, `changes` is empty and the plan is `not_found`.
    """

    closest_score: float
    closest_action: pd.DataFrame
    exhaustive: bool
    changes: dict[str, Rule]
    rules: dict[str, Rule]
    plan: Result


@dataclass(frozen=True, eq=False)
class Opening:
    rules: dict[str, Rule]
    widening: float
    cost: float


def way_out(request: Request, given: Rules | None) -> WayOut:
    rules = rules_by_feature(given, request.fit.causal.features)
    plan, solved = _explain(request, rules)
    score, action, changes = plan.score_after.iloc[0], plan.action, {}
    exhaustive = bool(plan.exhaustive.iloc[0])
    if solved and not solved.checked.passed[0]:
        score, action = _closest(request, solved)
        if opening := _smallest_opening(request, rules):
            loosened = _with_levels_used(request, rules, opening.rules)
            changes = {name: rule for name, rule in loosened.items() if rule != rules[name]}
            plan, _ = _explain(request, loosened)
    return WayOut(float(score), action, exhaustive, changes, rules | changes, plan)


def _under(request: Request, rules: Rules) -> Request:
    return replace(request, limits=request.fit.limits(rules))


def _explain(request: Request, rules: Rules) -> tuple[Result, Solved | None]:
    plans, solved = request.blank_plans(), None
    if len(request.pending):
        solved = solve(NativeSearch(request.fit.seed), _under(request, rules).pose(FIRST))
        plans.record(FIRST, solved.checked, request.cost, solved.why_not)
        plans.exhaustive[FIRST] = solved.exhaustive
    return plans.result(request.space), solved


def _closest(request: Request, solved: Solved) -> tuple[float, pd.DataFrame]:
    """As in the gate, a score takes no credit for the rounding of knock-ons."""
    problem, actions = request.pose(FIRST), solved.checked.flow.actions
    exact = problem.world.propagate(FIRST, actions, unrounded=problem.model.takes_fractions)
    scores = solved.checked.scores[0], problem.score(FIRST, exact.values)[0]
    table = decode_changes(request.fit.causal.features, actions, request.rows.index)
    return (min if request.sides[0] > 0 else max)(scores), table


def _smallest_opening(request: Request, rules: dict[str, Rule]) -> Opening | None:
    options = list(loosenings(request.pose(FIRST).world))
    mild = [option for option in options if not option.last_resort]
    opening = _smallest_among(request, rules, mild)
    return opening or (None if mild == options else _smallest_among(request, rules, options))


def _smallest_among(
    request: Request, rules: dict[str, Rule], options: list[Loosening]
) -> Opening | None:
    tried = 0
    for size in range(1, len(options) + 1):
        sets = list(itertools.islice(itertools.combinations(options, size), MOST_SETS + 1))
        if size > 1 and (tried := tried + len(sets)) > MOST_SETS:
            return _pruned(request, rules, options)
        for _, alike in itertools.groupby(sorted(sets, key=_modes_changed), _modes_changed):
            if openings := [x for changes in alike if (x := _open(request, rules, changes))]:
                return min(openings, key=lambda x: (round(x.widening, 9), x.cost))
    return None


def _modes_changed(changes: Sequence[Loosening]) -> int:
    return sum(change.field == "mode" for change in changes)


def _pruned(request: Request, rules: dict[str, Rule], options: list[Loosening]) -> Opening | None:
    """Loosen everything, then put back each rule that isn't needed, the modes first."""

    def works(changes: list[Loosening]) -> bool:
        return _explain(request, _loosened(rules, changes))[0].status.iloc[0] == "found"

    if not works(options):
        return None
    for option in sorted(options, key=lambda option: option.field != "mode"):
        if works(rest := [other for other in options if other is not option]):
            options = rest
    return _open(request, rules, options)


def _loosened(rules: dict[str, Rule], changes: Sequence[Loosening]) -> dict[str, Rule]:
    for change in changes:
        rules = change.apply(rules)
    return rules


def _open(request: Request, rules: dict[str, Rule], changes: Sequence[Loosening]) -> Opening | None:
    """Make these changes, with the bounds among them moved as little as will do."""
    rules, bounds = _loosened(rules, changes), [change for change in changes if change.is_bound]
    request = _under(request, rules)
    enough = np.array([float(bound.stop_count) for bound in bounds])
    widest = _search(request, bounds, enough[None])
    # With few moves, narrower bounds are tried even so: they can stop a harmful knock-on.
    if not widest.checked.passed[0] and not (widest.exhaustive[0] and bounds):
        return None
    too_few, cost = np.zeros(len(bounds)), widest.costs[0]
    while (enough - too_few > 1).any():
        grid, below = _grid(too_few, enough)
        costs = _search(request, bounds, grid).costs
        if np.isinf(costs).all():
            break
        best = np.lexsort([costs, _widening(bounds, grid).round(9), np.isinf(costs)])[0]
        too_few, enough, cost = below[best], grid[best], costs[best]
    if np.isinf(cost):
        return None
    for bound, number in zip(bounds, enough, strict=True):
        rules = bound.apply(rules, float(bound.stops(np.array([number]))[0]))
    widening = _widening(bounds, enough[None])[0] + sum(x.field == "levels" for x in changes)
    return Opening(rules, widening, cost)


def _grid(too_few: Floats, enough: Floats) -> tuple[Floats, Floats]:
    """Settings spread over a box, and for each the rung below it on every axis."""
    axes = np.flatnonzero(enough - too_few > 1)[: int(np.log2(GRID))]
    rungs = np.ones(len(enough), dtype=int)
    rungs[axes] = int(GRID ** (1 / len(axes)) + 1e-9)
    ladders = [
        np.unique(np.ceil(np.linspace(low, high, count + 1)))
        for low, high, count in zip(too_few, enough, rungs, strict=True)
    ]
    tops, bottoms = [ladder[1:] for ladder in ladders], [ladder[:-1] for ladder in ladders]
    return np.array(list(itertools.product(*tops))), np.array(list(itertools.product(*bottoms)))


def _widening(bounds: Sequence[Loosening], grid: Floats) -> Floats:
    sizes = (bound.size(bound.stops(x)) for bound, x in zip(bounds, grid.T, strict=True))
    return sum(sizes, np.zeros(len(grid)))


def _search(request: Request, bounds: Sequence[Loosening], grid: Floats) -> Solved:
    ends = np.array([(limit.low, limit.high) for limit in request.limits]).T
    low, high = np.repeat(ends[:, None], len(grid), axis=1)
    for bound, numbers in zip(bounds, grid.T, strict=True):
        (high if bound.field == "maximum" else low)[:, bound.j] = bound.stops(numbers)
    problem = request.pose(np.zeros(len(grid), dtype=np.intp), ranges=(low, high))
    return solve(NativeSearch(request.fit.seed), problem)


def _with_levels_used(
    request: Request, rules: dict[str, Rule], loosened: dict[str, Rule]
) -> dict[str, Rule]:
    """Where a list of levels was lifted, add to it just the one that the plan ends on."""
    for name, rule in rules.items():
        if rule.levels is not None and loosened[name].levels is None:
            level = _explain(request, loosened)[0].counterfactual[name].tolist()[0]
            narrow = {**loosened, name: replace(loosened[name], levels=(*rule.levels, level))}
            if _explain(request, narrow)[0].status.iloc[0] == "found":
                loosened = narrow
    return loosened

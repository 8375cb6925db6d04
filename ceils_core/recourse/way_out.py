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
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.rules import Rule, Rules
from ceils_core.recourse.constraints.value_range import ValueRange
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.result import Result
from ceils_core.recourse.solving import solve
from ceils_core.types import Floats

GRID = 64  # Settings of the bounds that are searched in one batch.
MOST_SETS = 64  # Sets of changes tried one by one, before the rest are pruned greedily.
FIRST = np.zeros(1, dtype=np.intp)


@dataclass(frozen=True, eq=False)
class WayOut:
    """What `Explainer.way_out` finds for one row.

    Attributes
    ----------
    closest_score : float
        The best score that was found within the rules.
    closest_action : DataFrame
        The actions that give that score, as one line of `Result.action`.
    exhaustive : bool
        Whether every action within the rules was tried.
    changes : dict of str to Rule
        The rules that must change. It is empty if the row needs no change or if none would
        help, and `plan.status` says which.
    rules : dict of str to Rule
        All the rules, with those changes made.
    plan : Result
        The row's plan under `rules`.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"pay": range(10)})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(["pay"], nx.DiGraph), desired=ceils.AtLeast(7),
    ...     model=lambda rows: rows["pay"],
    ... )
    >>> way = explainer.way_out(data.head(1), {"pay": ceils.Rule(maximum=4)})
    >>> way.closest_score, way.changes["pay"].maximum, way.plan.status.item()
    (4.0, 7, 'found')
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


def way_out(problem: Problem) -> WayOut:
    rules, changes = problem.constraints.rules, {}
    plans = solve(NativeSearch(), problem) if len(problem.pending) else Plans.unsearched(problem)
    plan = plans.result(problem)
    score, action = plan.score_after.iloc[0], plan.action
    if plans.status[0] == "not_found":
        score, action = _closest(problem, plans)
        if opening := _smallest_opening(problem, rules):
            loosened = _with_levels_used(problem, rules, opening.rules)
            changes = {name: rule for name, rule in loosened.items() if rule != rules[name]}
            plan = _solve(problem, loosened).result(problem)
    return WayOut(float(score), action, bool(plans.exhaustive[0]), changes, rules | changes, plan)


def _under(problem: Problem, rules: Rules) -> Problem:
    return replace(problem, constraints=problem.constraints.with_rules(rules))


def _solve(problem: Problem, rules: Rules) -> Plans:
    return solve(NativeSearch(), _under(problem, rules))


def _closest(problem: Problem, miss: Plans) -> tuple[float, pd.DataFrame]:
    """As in the gate, a score takes no credit for the rounding of knock-ons."""
    fractions = problem.model.takes_fractions
    exact = problem.propagator.propagate(FIRST, miss.actions, unrounded=fractions)
    verdict = problem.judge_values(np.tile(FIRST, 2), np.vstack([miss.values, exact.values]))
    table = decode_changes(problem.features, miss.actions, problem.rows.index)
    return verdict.scores[verdict.slack.argmin()], table


def _smallest_opening(problem: Problem, rules: dict[str, Rule]) -> Opening | None:
    options = problem.constraints.loosenings(problem.room)
    mild = [option for option in options if not option.last_resort]
    opening = _smallest_among(problem, rules, mild)
    return opening or (None if mild == options else _smallest_among(problem, rules, options))


def _smallest_among(
    problem: Problem, rules: dict[str, Rule], options: list[Loosening]
) -> Opening | None:
    tried = 0
    for size in range(1, len(options) + 1):
        sets = list(itertools.islice(itertools.combinations(options, size), MOST_SETS + 1))
        if size > 1 and (tried := tried + len(sets)) > MOST_SETS:
            return _pruned(problem, rules, options)
        for _, alike in itertools.groupby(sorted(sets, key=_modes_changed), _modes_changed):
            if openings := [x for changes in alike if (x := _open(problem, rules, changes))]:
                return min(openings, key=lambda x: (round(x.widening, 9), x.cost))
    return None


def _modes_changed(changes: Sequence[Loosening]) -> int:
    return sum(change.field == "mode" for change in changes)


def _pruned(problem: Problem, rules: dict[str, Rule], options: list[Loosening]) -> Opening | None:
    """Loosen everything, then put back each rule that isn't needed, the modes first."""

    def works(changes: list[Loosening]) -> bool:
        return bool(_solve(problem, _loosened(rules, changes)).found[0])

    if not works(options):
        return None
    for option in sorted(options, key=lambda option: option.field != "mode"):
        if works(rest := [other for other in options if other is not option]):
            options = rest
    return _open(problem, rules, options)


def _loosened(rules: dict[str, Rule], changes: Sequence[Loosening]) -> dict[str, Rule]:
    for change in changes:
        rules = change.apply(rules)
    return rules


def _open(problem: Problem, rules: dict[str, Rule], changes: Sequence[Loosening]) -> Opening | None:
    """Make these changes, with the bounds among them moved as little as will do."""
    rules, bounds = _loosened(rules, changes), [change for change in changes if change.is_bound]
    problem = _under(problem, rules)
    enough = np.array([float(bound.stop_count) for bound in bounds])
    widest = _search(problem, bounds, enough[None])
    # With few moves, narrower bounds are tried even so: they can stop a harmful knock-on.
    if not widest.found[0] and not (widest.exhaustive[0] and bounds):
        return None
    too_few, cost = np.zeros(len(bounds)), widest.cost[0]
    while (enough - too_few > 1).any():
        grid, below = _grid(too_few, enough)
        costs = _search(problem, bounds, grid).cost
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


def _search(problem: Problem, bounds: Sequence[Loosening], grid: Floats) -> Plans:
    """A plan for each line of the grid, with the bounds drawn in to that line's stops."""
    ranges = [
        ValueRange(bound.feature.name, high=bound.stops(numbers))
        if bound.field == "maximum"
        else ValueRange(bound.feature.name, low=bound.stops(numbers))
        for bound, numbers in zip(bounds, grid.T, strict=True)
    ]
    return solve(NativeSearch(), problem.take(np.zeros(len(grid), dtype=np.intp)).under(*ranges))


def _with_levels_used(
    problem: Problem, rules: dict[str, Rule], loosened: dict[str, Rule]
) -> dict[str, Rule]:
    """Where a list of levels was lifted, add to it just the one that the plan ends on."""
    for name, rule in rules.items():
        if rule.levels is not None and loosened[name].levels is None:
            level = _solve(problem, loosened).result(problem).counterfactual[name].tolist()[0]
            narrow = {**loosened, name: replace(loosened[name], levels=(*rule.levels, level))}
            if _solve(problem, narrow).found[0]:
                loosened = narrow
    return loosened

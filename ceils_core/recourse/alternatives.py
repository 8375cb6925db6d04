"""Ranked plans for one row. Each is the cheapest that leaves out a main action of all before it."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.result import Result
from ceils_core.recourse.solving import solve
from ceils_core.types import Mask

MAIN_SHARE = 0.1  # An action that costs less than this share of the dearest is a mere top-up.
FEW_FEATURES = 6  # Up to this many, one batch of all subsets is quicker than several rounds.
SEARCHES_A_ROUND = 48
ROUNDS_A_PLAN = 4
Features: TypeAlias = frozenset[int]
Preview: TypeAlias = Callable[[Result], object]


@dataclass(frozen=True, eq=False)
class Barred(Constraint):
    """By row and feature, the actions that may not be taken although the rules allow them."""

    marks: Mask

    def narrow(self, room: Room) -> None:
        is_clock, marks = room.timing.is_clock, self.marks.copy()
        for group in room.groups:
            marks[:, group.positions] = marks[:, group.positions[:1]]
        room.open &= ~marks | is_clock
        room.may_wait &= ~marks[:, is_clock].any(axis=1)


@dataclass(frozen=True, eq=False)
class Candidate:
    """The cheapest plan found without some features. Its cost is infinite if there is none."""

    plan: Plans
    cost: float
    acts_on: Features
    main: Features
    months: float
    only_waits: bool


def alternatives(problem: Problem, count: int, preview: Preview | None = None) -> Result:
    ranked, exhaustive = _rank(problem, count, preview) if len(problem.pending) else ([], True)
    return _result(problem, ranked, exhaustive)


def _result(problem: Problem, ranked: list[Candidate], exhaustive: bool) -> Result:
    ranks = pd.RangeIndex(1, max(len(ranked), 1) + 1, name="rank")
    problem = problem.first_row_as(ranks)
    plans = Plans.unsearched(problem)
    for line, candidate in enumerate(ranked):
        plans.put(np.array([line]), candidate.plan)
        plans.exhaustive[line] = exhaustive
        # A later plan's own bound holds only without the features that were barred to find it.
        plans.lower_bound[line] = ranked[0].plan.lower_bound[0] if exhaustive else 0
    return plans.result(problem)


def _rank(problem: Problem, count: int, preview: Preview | None) -> tuple[list[Candidate], bool]:
    """Best first, over sets of barred features. With no plan, the one failed search is returned."""
    free = np.unique(problem.room.leader[problem.room.actionable]).tolist()
    sizes = range(max(len(free), 1) if len(free) <= FEW_FEATURES else 1)
    searched = _search(
        problem, (frozenset(x) for n in sizes for x in itertools.combinations(free, n))
    )
    for rounds_left in reversed(range(ROUNDS_A_PLAN * count)):
        ranked = _choose(list(searched.values()), count)
        wanted = _worth_searching(searched, ranked, count, len(free))
        if not wanted or not rounds_left:
            break
        if preview:
            preview(_result(problem, ranked[:1], exhaustive=False))
            preview = None
        searched |= _search(problem, wanted[:SEARCHES_A_ROUND])
    exhaustive = bool(searched[frozenset()].plan.exhaustive[0]) and not wanted
    return ranked or [searched[frozenset()]], exhaustive


def _search(problem: Problem, bars: Iterable[Features]) -> dict[Features, Candidate]:
    bars = list(bars)
    marks = np.array([np.isin(np.arange(len(problem.features)), list(bar)) for bar in bars])
    copies = problem.take(np.zeros(len(bars), dtype=np.intp))
    plans, found = solve(NativeSearch(), copies.under(Barred(marks))), {}
    costs = problem.cost.by_action(np.zeros(len(bars), dtype=np.intp), plans.actions)
    taken, timing = problem.room.acts(plans.actions), problem.room.timing
    months, idle = timing.months(plans.actions), ~plans.actions[:, ~timing.is_clock].any(axis=1)
    for i, (bar, acts, parts) in enumerate(zip(bars, taken, costs * taken, strict=True)):
        acts_on, main = (
            frozenset(np.flatnonzero(chosen).tolist())
            for chosen in (acts, parts >= MAIN_SHARE * parts.max())
        )
        plan = plans.take(np.array([i]))
        found[bar] = Candidate(plan, plans.cost[i], acts_on, main, months[i], idle[i])
    return found


def _choose(candidates: list[Candidate], count: int) -> list[Candidate]:
    """The first candidate is `explain`'s plan. It leads, unless a different kind is cheaper."""
    usual = candidates[0]
    leads = all(_repeats(plan, [usual]) for plan in candidates if plan.cost < usual.cost)
    ranked = [usual] if leads and usual.cost < np.inf else []
    for plan in sorted(candidates, key=lambda plan: plan.cost):
        if len(ranked) < count and plan.cost < np.inf and not _repeats(plan, ranked):
            ranked.append(plan)
    return ranked


def _repeats(plan: Candidate, ranked: list[Candidate]) -> Features:
    """The main actions of the first ranked plan that this one takes over whole, if any.

    If it takes as long as a plan that only waits, its own actions are all needless.
    """
    if any(x.only_waits and 0 < x.months <= plan.months for x in ranked):
        return plan.main
    return next((x.main for x in ranked if x.main <= plan.acts_on), frozenset())


def _worth_searching(
    searched: dict[Features, Candidate], ranked: list[Candidate], count: int, free: int
) -> list[Features]:
    """Sets not yet searched that may hide a better plan, those with the cheapest parent first."""
    worst = ranked[-1].cost if len(ranked) == count else np.inf
    wanted = [
        bar | {feature}
        for bar, plan in sorted(searched.items(), key=lambda item: item[1].cost)
        if plan.cost < worst
        for feature in sorted(_repeats(plan, ranked))
    ]
    return [bar for bar in dict.fromkeys(wanted) if bar not in searched and len(bar) < free]

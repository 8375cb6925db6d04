"""Ranked plans for one row. Each is the cheapest that leaves out a main action of all before it."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from ceils_core.recourse.constraints.rules import FROZEN
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.gate import gate
from ceils_core.recourse.request import Request
from ceils_core.recourse.result import Result
from ceils_core.recourse.solving import solve
from ceils_core.types import Floats

MAIN_SHARE = 0.1  # An action that costs less than this share of the dearest is a mere top-up.
FEW_FEATURES = 6  # Up to this many, one batch of all subsets is quicker than several rounds.
SEARCHES_A_ROUND = 48
ROUNDS_A_PLAN = 4
Features: TypeAlias = frozenset[int]


@dataclass(frozen=True, eq=False)
class Candidate:
    """The cheapest plan found without some features. Its cost is infinite if there is none."""

    actions: Floats
    cost: float
    exhaustive: bool
    why_not: str
    acts_on: Features
    main: Features


def alternatives(request: Request, count: int) -> Result:
    ranked, exhaustive = _rank(request, count) if len(request.pending) else ([], True)
    request = request.repeated(pd.RangeIndex(1, max(len(ranked), 1) + 1, name="rank"))
    plans = request.blank_plans()
    if ranked:
        rows = np.arange(len(ranked))
        checked = gate(request.pose(rows), np.array([plan.actions for plan in ranked]))
        plans.record(rows, checked, request.cost, [plan.why_not for plan in ranked])
        plans.exhaustive[rows] = exhaustive
    return plans.result(request.space)


def _rank(request: Request, count: int) -> tuple[list[Candidate], bool]:
    """Best first, over sets of barred features. With no plan, the one failed search is returned."""
    free = [j for j, limit in enumerate(request.limits) if limit.mode not in FROZEN]
    sizes = range(max(len(free), 1) if len(free) <= FEW_FEATURES else 1)
    searched = _search(
        request, (frozenset(x) for n in sizes for x in itertools.combinations(free, n))
    )
    for rounds_left in reversed(range(ROUNDS_A_PLAN * count)):
        ranked = _choose(list(searched.values()), count)
        wanted = _worth_searching(searched, ranked, count, len(free))
        if not wanted or not rounds_left:
            break
        searched |= _search(request, wanted[:SEARCHES_A_ROUND])
    exhaustive = searched[frozenset()].exhaustive and not wanted
    return ranked or [searched[frozenset()]], exhaustive


def _search(request: Request, bars: Iterable[Features]) -> dict[Features, Candidate]:
    bars = list(bars)
    barred = np.array([np.isin(np.arange(len(request.limits)), list(bar)) for bar in bars])
    problem = request.pose(np.zeros(len(bars), dtype=np.intp), barred)
    solved, found = solve(NativeSearch(request.fit.seed), problem), {}
    for i, (bar, actions) in enumerate(zip(bars, solved.checked.flow.actions, strict=True)):
        parts = request.cost.by_feature(actions)
        acts_on, main = (
            frozenset(np.flatnonzero(marks).tolist())
            for marks in (actions, parts >= MAIN_SHARE * parts.max())
        )
        found[bar] = Candidate(
            actions, solved.costs[i], solved.exhaustive[i], solved.why_not[i], acts_on, main
        )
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
    """The main actions of the first ranked plan that this one takes over whole, if any."""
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

"""The order of the native search: enumerate, or else open, rescue, improve and tighten."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.engines.native import sampling
from ceils_core.recourse.engines.native.enumeration import enumerate_few
from ceils_core.recourse.engines.native.frontier import sweep_frontier
from ceils_core.recourse.engines.native.incumbents import Incumbents, Trials
from ceils_core.recourse.engines.native.knapsack import buy_goal, measure_gains
from ceils_core.recourse.engines.native.shrink import shrink_most_promising, tighten
from ceils_core.recourse.engines.native.splits import split_points
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Indices, Mask

FEW_MOVES = 2000
FEW_LINKED_MOVES = 30_000  # Links leave gaps among the plans, which sampling can step over.
RUNGS = 10
RESCUE_MOVES = 384
BLENDS = 128
CLIMBS = 4
SCOUTING_MOVES = 14  # For each feature.
SWEEPS = 3
EXCHANGES = 20
FEW_FEATURES = 5  # Up to this many, random exchanges alone find the best mix.
NEAR = np.array([-1, -1 / 4, -1 / 16, 1 / 16, 1 / 4, 1])


@dataclass(frozen=True)
class NativeSearch(Engine):
    """`budget` multiplies the number of moves tried, for checking the search against itself."""

    budget: int = 1

    def propose(self, problem: Problem) -> Proposal:
        incumbents, exhaustive = self._search(problem)
        for easier in _easier_problems(problem):
            # Its plan may do for the real problem too, whose own search can miss it.
            incumbents.attempt(incumbents.rows, self._search(easier)[0].moves[:, None])
        rows = incumbents.rows
        actions = incumbents.actions_allowing_for_knock_ons(rows, incumbents.moves)
        if not problem.cost.is_simple:  # A lever's actions may be more than the room needs.
            actions = problem.judge(rows, actions)[0].actions
        return Proposal(actions, incumbents.solved(rows), exhaustive)

    def _search(self, problem: Problem) -> tuple[Incumbents, Mask]:
        incumbents = Incumbents(problem)
        exhaustive = enumerate_few(incumbents, FEW_MOVES * self.budget)
        if len(rows := incumbents.rows[~exhaustive]):
            for attempt in range(self.budget):
                _search_by_sampling(incumbents, rows, attempt)
            if problem.constraints.has_conditions or not problem.cost.is_simple:
                exhaustive |= enumerate_few(incumbents, FEW_LINKED_MOVES, ~exhaustive)
        return incumbents, exhaustive


def _easier_problems(problem: Problem) -> Iterator[Problem]:
    if problem.worlds:
        yield replace(problem, holds=None)
    if goal := problem.goal.easier:
        yield replace(problem, goal=goal)


def _search_by_sampling(incumbents: Incumbents, rows: Indices, attempt: int) -> None:
    # A stream for each stage, so that draws don't depend on whether another row was stuck.
    rescuing, improving = np.random.default_rng([incumbents.problem.seed, attempt]).spawn(2)
    start = np.zeros_like(incumbents.moves[rows])
    _climb(incumbents, rows, start, incumbents.start_slack[rows], RUNGS + attempt % RUNGS)
    if len(stuck := rows[~incumbents.solved(rows)]):
        _rescue(incumbents, stuck, rescuing)
    if len(rows := rows[incumbents.solved(rows)]):
        for sweep in range(SWEEPS):
            if len(incumbents.columns) > FEW_FEATURES:
                _reprice(incumbents, rows, radius=0.5 ** (1 + sweep))
            _improve(incumbents, rows, improving)
        tighten(incumbents, rows)
        if (splits := split_points(incumbents.problem)) is not None:
            sweep_frontier(incumbents, rows, splits)
            tighten(incumbents, rows)


def _climb(
    incumbents: Incumbents, rows: Indices, base: Floats, slack: Floats, rungs: int
) -> Trials:
    """From `base`, try each feature over its range, then the best mixes. Returns the top score."""
    ladder = np.linspace(0, 1, rungs + 1)[1:] ** 2.5
    down = (incumbents.room_down[rows] + base).clip(0)[..., None]
    up = (incumbents.room_up[rows] - base).clip(0)[..., None]
    offsets = np.concatenate([-np.ceil(down * ladder), np.ceil(up * ladder)], axis=2)
    measured = measure_gains(incumbents, rows, base, slack, offsets)
    mixes = buy_goal(incumbents, rows, measured, slack)
    shrink_most_promising(incumbents, rows, measured.trials)
    shrink_most_promising(incumbents, rows, mixes)
    both = measured.trials.joined(mixes)
    return both.best(both.slack)


def _rescue(incumbents: Incumbents, rows: Indices, random: Generator) -> None:
    """With no plan in sight, sample the whole space and climb from the highest score."""
    anywhere = sampling.anywhere(incumbents, rows, RESCUE_MOVES, random)
    trials = incumbents.attempt(
        rows, np.hstack([anywhere, sampling.towards_examples(incumbents, rows)])
    )
    # Mixing the top move with random ones finds changes that only help together.
    from_top = random.random((BLENDS, len(incumbents.columns))) < 0.6
    blends = np.where(from_top, trials.best(trials.slack).moves[:, None], anywhere[:, :BLENDS])
    trials = trials.joined(incumbents.attempt(rows, blends))
    shrink_most_promising(incumbents, rows, trials)
    top, hopeful = trials.best(trials.slack), ~incumbents.solved(rows)
    for climb in range(CLIMBS):
        rows, top = rows[hopeful], top.take(hopeful)
        if not len(rows):
            break
        higher = _climb(incumbents, rows, top.moves, top.slack, RUNGS + climb)
        top, hopeful = higher, ~incumbents.solved(rows) & (higher.slack > top.slack)


def _reprice(incumbents: Incumbents, rows: Indices, radius: float) -> None:
    """Measure the gains around the best plan, and buy the goal afresh."""
    reach = radius * incumbents.steps_for(incumbents.budgets[rows, None])[..., None]
    offsets = np.sign(NEAR) * np.ceil(reach * np.abs(NEAR))
    slack = incumbents.slack[rows]
    measured = measure_gains(incumbents, rows, incumbents.moves[rows], slack, offsets)
    shrink_most_promising(incumbents, rows, buy_goal(incumbents, rows, measured, slack))


def _improve(incumbents: Incumbents, rows: Indices, random: Generator) -> None:
    """Among cheaper moves, seek high scores near the best plan and near a scout far from it."""
    scouting = SCOUTING_MOVES * max(4, len(incumbents.columns))
    far = _attempt_cheaper(
        incumbents, rows, sampling.within_budget(incumbents, rows, scouting, random)
    )
    apart = (
        incumbents.cost(far.moves - incumbents.moves[rows, None])
        > 0.5 * incumbents.budgets[rows, None]
    )
    scout = far.best(np.where(apart, far.slack, -np.inf)).moves
    count = EXCHANGES + 4 * len(incumbents.columns)
    of_scout = np.arange(count + EXCHANGES) >= count
    for _ in range(2):
        bases = np.where(of_scout[:, None], scout[:, None], incumbents.moves[rows, None])
        near = _attempt_cheaper(
            incumbents, rows, sampling.exchanges(incumbents, rows, bases, random)
        )
        scout = near.best(np.where(of_scout, near.slack, -np.inf)).moves


def _attempt_cheaper(incumbents: Incumbents, rows: Indices, moves: Floats) -> Trials:
    cheaper = incumbents.price(rows, moves) < incumbents.costs[rows, None]
    trials = incumbents.attempt(rows, moves, cheaper)
    shrink_most_promising(incumbents, rows, trials)
    return trials

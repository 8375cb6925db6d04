"""The order of the native search: enumerate, or else open, rescue, improve and tighten."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.engines.native import sampling
from ceils_core.recourse.engines.native.enumeration import enumerate_few
from ceils_core.recourse.engines.native.incumbents import Board, Trials
from ceils_core.recourse.engines.native.knapsack import buy, survey
from ceils_core.recourse.engines.native.shrink import shrink_most_promising, tighten
from ceils_core.recourse.problem import Proposal
from ceils_core.types import Floats, Indices

FEW_MOVES = 2000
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
class NativeSearch:
    """`budget` multiplies the number of moves tried, for checking the search against itself."""

    seed: int = 0
    budget: int = 1

    def __call__(self, task: Task) -> Proposal:
        board = Board(task.problem)
        exhaustive = enumerate_few(board, FEW_MOVES * self.budget)
        if len(rows := board.rows[~exhaustive]):
            for attempt in range(self.budget):
                self._search(board, rows, attempt)
        return Proposal(board.actions(board.best), exhaustive)

    def _search(self, board: Board, rows: Indices, attempt: int) -> None:
        # A stream for each stage, so that draws don't depend on whether another row was stuck.
        rescuing, improving = np.random.default_rng([self.seed, attempt]).spawn(2)
        start = np.zeros_like(board.best[rows])
        _climb(board, rows, start, board.start_slack[rows], RUNGS + attempt % RUNGS)
        if len(stuck := rows[~board.solved(rows)]):
            _rescue(board, stuck, rescuing)
        if len(rows := rows[board.solved(rows)]):
            for sweep in range(SWEEPS):
                if len(board.columns) > FEW_FEATURES:
                    _reprice(board, rows, radius=0.5 ** (1 + sweep))
                _improve(board, rows, improving)
            tighten(board, rows)


def _climb(board: Board, rows: Indices, base: Floats, slack: Floats, rungs: int) -> Trials:
    """From `base`, try each feature over its range, then the best mixes. Returns the top score."""
    ladder = np.linspace(0, 1, rungs + 1)[1:] ** 2.5
    down = (board.room_down[rows] + base).clip(0)[..., None]
    up = (board.room_up[rows] - base).clip(0)[..., None]
    offsets = np.concatenate([-np.ceil(down * ladder), np.ceil(up * ladder)], axis=2)
    menu = survey(board, rows, base, slack, offsets)
    mixes = buy(board, rows, menu, slack)
    shrink_most_promising(board, rows, menu.trials)
    shrink_most_promising(board, rows, mixes)
    both = menu.trials.joined(mixes)
    return both.best(both.slack)


def _rescue(board: Board, rows: Indices, random: Generator) -> None:
    """With no plan in sight, sample the whole space and climb from the highest score."""
    anywhere = sampling.anywhere(board, rows, RESCUE_MOVES, random)
    trials = board.attempt(rows, np.hstack([anywhere, sampling.towards_examples(board, rows)]))
    # Mixing the top move with random ones finds changes that only help together.
    from_top = random.random((BLENDS, len(board.columns))) < 0.6
    blends = np.where(from_top, trials.best(trials.slack).moves[:, None], anywhere[:, :BLENDS])
    trials = trials.joined(board.attempt(rows, blends))
    shrink_most_promising(board, rows, trials)
    top, hopeful = trials.best(trials.slack), ~board.solved(rows)
    for climb in range(CLIMBS):
        rows, top = rows[hopeful], top.take(hopeful)
        if not len(rows):
            break
        higher = _climb(board, rows, top.moves, top.slack, RUNGS + climb)
        top, hopeful = higher, ~board.solved(rows) & (higher.slack > top.slack)


def _reprice(board: Board, rows: Indices, radius: float) -> None:
    """Measure the gains around the best plan, and buy the goal afresh."""
    reach = radius * board.steps_for(board.best_cost[rows, None])[..., None]
    offsets = np.sign(NEAR) * np.ceil(reach * np.abs(NEAR))
    slack = board.best_slack[rows]
    menu = survey(board, rows, board.best[rows], slack, offsets)
    shrink_most_promising(board, rows, buy(board, rows, menu, slack))


def _improve(board: Board, rows: Indices, random: Generator) -> None:
    """Among cheaper moves, seek high scores near the best plan and near a scout far from it."""
    scouting = SCOUTING_MOVES * max(4, len(board.columns))
    far = _attempt_cheaper(board, rows, sampling.within_budget(board, rows, scouting, random))
    apart = board.cost(far.moves - board.best[rows, None]) > 0.5 * board.best_cost[rows, None]
    scout = far.best(np.where(apart, far.slack, -np.inf)).moves
    count = EXCHANGES + 4 * len(board.columns)
    of_scout = np.arange(count + EXCHANGES) >= count
    for _ in range(2):
        bases = np.where(of_scout[:, None], scout[:, None], board.best[rows, None])
        near = _attempt_cheaper(board, rows, sampling.exchanges(board, rows, bases, random))
        scout = near.best(np.where(of_scout, near.slack, -np.inf)).moves


def _attempt_cheaper(board: Board, rows: Indices, moves: Floats) -> Trials:
    trials = board.attempt(rows, moves, board.cost(moves) < board.best_cost[rows, None])
    shrink_most_promising(board, rows, trials)
    return trials

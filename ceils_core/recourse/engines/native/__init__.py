"""The native engine. It asks the model for scores only, so any model will do."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from ceils_core.recourse.engines.native import sampling
from ceils_core.recourse.engines.native.board import Board, Trials
from ceils_core.recourse.engines.native.enumeration import enumerate_few
from ceils_core.recourse.engines.native.knapsack import buy, survey
from ceils_core.recourse.engines.native.shrink import shrink_most_promising, tighten
from ceils_core.recourse.problem import Problem, Proposal
from ceils_core.types import Floats, Indices

FEW_MOVES = 2000
RUNGS = 10
RESCUE_MOVES = 384
CLIMBS = 4
SCOUTING_MOVES = 64
ROUNDS = 6
EXCHANGES = 20
NEAR = np.array([-1, -1 / 4, -1 / 16, 1 / 16, 1 / 4, 1])


@dataclass(frozen=True)
class NativeSearch:
    """`budget` multiplies the number of moves tried, for checking the search against itself."""

    seed: int = 0
    budget: int = 1

    def __call__(self, problem: Problem) -> Proposal:
        board = Board(problem)
        exhaustive = enumerate_few(board, FEW_MOVES * self.budget)
        rows = board.rows[~exhaustive]
        for attempt in range(self.budget if len(rows) else 0):
            self._search(board, rows, attempt)
        return Proposal(board.actions(board.best), exhaustive)

    def _search(self, board: Board, rows: Indices, attempt: int) -> None:
        def stream(stage: int) -> Generator:
            return np.random.default_rng([self.seed, attempt, stage])

        _climb(board, rows, np.zeros_like(board.best[rows]), board.start_slack[rows], RUNGS + attempt)
        if len(stuck := rows[~board.solved(rows)]):
            _rescue(board, stuck, stream(0))
        if len(rows := rows[board.solved(rows)]):
            _improve(board, rows, stream(1))
            tighten(board, rows)


def _climb(board: Board, rows: Indices, base: Floats, slack: Floats, rungs: int) -> Trials:
    """From `base`, try each feature over its whole range, then the best mixes of them."""
    ladder = np.linspace(0, 1, rungs + 1)[1:] ** 2.5
    down = (board.room_down[rows] + base).clip(0)[..., None]
    up = (board.room_up[rows] - base).clip(0)[..., None]
    offsets = np.concatenate([-np.ceil(down * ladder), np.ceil(up * ladder)], axis=2)
    menu = survey(board, rows, base, slack, offsets)
    mixes = buy(board, rows, menu, slack)
    shrink_most_promising(board, rows, menu.trials, passes=2)
    shrink_most_promising(board, rows, mixes, passes=2)
    both = _join(menu.trials, mixes)
    return both.best(both.slack)


def _rescue(board: Board, rows: Indices, random: Generator) -> None:
    """With no plan in sight, sample the whole space and climb from the highest score."""
    moves = [sampling.anywhere(board, rows, RESCUE_MOVES, random), sampling.towards_examples(board, rows)]
    trials = board.attempt(rows, np.concatenate(moves, axis=1))
    shrink_most_promising(board, rows, trials, passes=2)
    top = trials.best(trials.slack)
    hopeful = ~board.solved(rows)
    for climb in range(CLIMBS):
        rows, top = rows[hopeful], top.take(hopeful)
        if not len(rows):
            break
        higher = _climb(board, rows, top.moves, top.slack, RUNGS + climb)
        hopeful, top = ~board.solved(rows) & (higher.slack > top.slack), higher


def _improve(board: Board, rows: Indices, random: Generator) -> None:
    """Look for the highest score that costs less than the best plan, near it and elsewhere."""
    width = len(board.columns)
    scout = None
    for done in range(ROUNDS):
        if done % 2 == 0:
            if width > 3:
                _reprice(board, rows, radius=0.5 ** (1 + done // 2))
            trials = _attempt_cheaper(board, rows, sampling.within_budget(board, rows, SCOUTING_MOVES, random))
            scout = _far_from_best(board, rows, trials)
        near_best = sampling.exchanges(board, rows, board.best[rows], EXCHANGES + 4 * width, random)
        near_scout = sampling.exchanges(board, rows, scout, EXCHANGES, random)
        trials = _attempt_cheaper(board, rows, np.concatenate([near_best, near_scout], axis=1))
        scouts = Trials(trials.moves[:, -EXCHANGES:], trials.reached[:, -EXCHANGES:], trials.slack[:, -EXCHANGES:])
        scout = scouts.best(scouts.slack).moves


def _far_from_best(board, rows, trials):
    apart = board.cost(trials.moves - board.best[rows, None]) > 0.5 * board.best_cost[rows, None]
    return trials.best(np.where(apart, trials.slack, -np.inf)).moves


def _attempt_cheaper(board: Board, rows: Indices, moves: Floats) -> Trials:
    trials = board.attempt(rows, moves, board.cost(moves) < board.best_cost[rows, None])
    shrink_most_promising(board, rows, trials, passes=2)
    return trials


def _reprice(board: Board, rows: Indices, radius: float) -> None:
    """Measure the gains around the best plan, and buy the goal afresh."""
    reach = radius * board.steps_for(board.best_cost[rows, None])[..., None]
    offsets = np.sign(NEAR) * np.ceil(reach * np.abs(NEAR))
    slack = board.best_slack[rows]
    menu = survey(board, rows, board.best[rows], slack, offsets)
    shrink_most_promising(board, rows, buy(board, rows, menu, slack), passes=3)


def _join(first: Trials, second: Trials) -> Trials:
    return Trials(
        np.concatenate([first.moves, second.moves], axis=1),
        np.concatenate([first.reached, second.reached], axis=1),
        np.concatenate([first.slack, second.slack], axis=1),
    )

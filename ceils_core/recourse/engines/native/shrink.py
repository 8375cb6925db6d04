"""Taking what is spare out of a move that already reaches the goal."""

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, Trials
from ceils_core.types import Indices

# Passes of `shrink`. Each at least halves the gap, so 64 are never all used.
ROUGHLY, UNTIL_TIGHT = 2, 64


def shrink_most_promising(incumbents: Incumbents, rows: Indices, trials: Trials) -> None:
    """Shrink, for each row, the successful move that looks cheapest once its slack is spent."""
    succeeded = trials.success.any(axis=1)
    rows, trials = rows[succeeded], trials.take(succeeded)
    shortfall = np.maximum(-incumbents.start_slack[rows, None], 1e-12)
    needed_share = shortfall / (shortfall + np.maximum(trials.slack, 0))
    prices = incumbents.price(rows, trials.moves, trials.success)
    estimate = np.where(trials.success, prices, 0) * needed_share**incumbents.cost.power
    shrink(incumbents, rows, trials.best(np.where(trials.success, -estimate, -np.inf)), ROUGHLY)


def tighten(incumbents: Incumbents, rows: Indices) -> None:
    """Shrink each row's best move until no part of it can be dropped or lose a step."""
    while len(rows):
        before = incumbents.costs[rows]
        best = Trials(
            incumbents.moves[rows], np.ones(len(rows), dtype=bool), incumbents.slack[rows]
        )
        shrink(incumbents, rows, best, UNTIL_TIGHT)
        rows = rows[incumbents.costs[rows] < before]


def shrink(incumbents: Incumbents, rows: Indices, start: Trials, passes: int) -> None:
    """Look for the smallest size of each part of a move, with the other parts kept as they are."""
    owner, feature = np.nonzero(start.moves)
    way, size = np.sign(start.moves[owner, feature]), np.abs(start.moves[owner, feature])
    size[incumbents.sets_level[feature]] = 1  # A level can only be dropped.
    # The size `fails` is too small and `works` is enough. At first nothing is known to fail.
    fails, works = np.full(len(size), -1.0), size
    fails_slack, works_slack = incumbents.start_slack[rows[owner]], start.slack[owner]
    place = np.arange(len(owner)) - np.searchsorted(owner, owner)
    for done in range(passes):
        live = np.flatnonzero(works - fails > 1)
        if not len(live):
            break
        low, high = fails[live, None], works[live, None]
        share = -fails_slack[live] / np.maximum(works_slack[live] - fails_slack[live], 1e-30)
        secant = np.ceil(low + (high - low) * share[:, None])
        fallback = np.floor((low + high) / 2) if done else low + 1
        sizes = np.sort(np.hstack([secant - 1, secant, fallback]).clip(low + 1, high - 1), axis=1)
        fresh = np.diff(sizes, axis=1, prepend=-1) > 0

        moves = np.repeat(start.moves[:, None], 3 * (place[live].max() + 1), axis=1)
        slots = owner[live, None], 3 * place[live, None] + np.arange(3)
        moves[(*slots, feature[live, None])] = way[live, None] * sizes
        wanted = np.zeros(moves.shape[:2], dtype=bool)
        wanted[slots] = fresh
        trials = incumbents.attempt(rows, moves, wanted)
        success, slack = trials.success[slots], trials.slack[slots]

        for k in range(3):
            inside = fresh[:, k] & (sizes[:, k] < works[live])
            won, lost = inside & success[:, k], inside & ~success[:, k]
            works[live[won]], works_slack[live[won]] = sizes[won, k], slack[won, k]
            fails[live[lost]], fails_slack[live[lost]] = sizes[lost, k], slack[lost, k]

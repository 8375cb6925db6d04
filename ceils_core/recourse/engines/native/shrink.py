"""Taking what is spare out of a move that already reaches the goal."""

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried, firsts
from ceils_core.types import Floats, Indices

# Passes of `shrink`. Each at least halves the gap, so 64 are never all used.
ROUGHLY, UNTIL_TIGHT = 2, 64


def shrink_most_promising(incumbents: Incumbents, tried: Tried) -> None:
    """Shrink, for each row, the successful move that looks cheapest once its slack is spent."""
    if not len(won := tried.success.nonzero()[0]):
        return
    rows, moves, slack = tried.rows[won], tried.moves.take(won, axis=0), tried.slack[won]
    shortfall = np.maximum(-incumbents.start_slack[rows], 1e-12)
    needed_share = shortfall / (shortfall + np.maximum(slack, 0))
    top = firsts(rows, incumbents.price_each(rows, moves) * needed_share**incumbents.cost.power)
    shrink(incumbents, rows[top], moves[top], slack[top], ROUGHLY)


def tighten(incumbents: Incumbents, rows: Indices) -> None:
    """Shrink each row's best move until no part of it can be dropped or lose a step."""
    while len(rows):
        before = incumbents.costs[rows]
        shrink(incumbents, rows, incumbents.moves[rows], incumbents.slack[rows], UNTIL_TIGHT)
        rows = rows[incumbents.costs[rows] < before]


def shrink(
    incumbents: Incumbents, rows: Indices, start: Floats, slack: Floats, passes: int
) -> None:
    """Look for the smallest size of each part of a move, with the other parts kept as they are."""
    owner, feature = np.nonzero(start)
    way, size = np.sign(start[owner, feature]), np.abs(start[owner, feature])
    size[incumbents.sets_level[feature]] = 1  # A level can only be dropped.
    # The size `fails` is too small and `works` is enough. At first nothing is known to fail.
    fails, works = np.full(len(size), -1.0), size
    fails_slack, works_slack = incumbents.start_slack[rows[owner]], slack[owner]
    for done in range(passes):
        live = (works - fails > 1).nonzero()[0]
        if not len(live):
            break
        low, high, low_slack = fails[live], works[live], fails_slack[live]
        share = -low_slack / np.maximum(works_slack[live] - low_slack, 1e-30)
        secant = np.ceil(low + (high - low) * share)
        fallback = np.floor((low + high) / 2) if done else low + 1
        sizes = np.minimum(np.maximum([secant - 1, secant, fallback], low + 1), high - 1).T
        sizes.sort(axis=1)
        fresh = np.ones(sizes.shape, dtype=bool)
        fresh[:, 1:] = sizes[:, 1:] > sizes[:, :-1]

        parts, sizes = live[fresh.nonzero()[0]], sizes[fresh]
        moves = start.take(owner[parts], axis=0)
        moves[np.arange(len(parts)), feature[parts]] = way[parts] * sizes
        tried = incumbents.judge(rows[owner[parts]], moves)

        # Sizes rise within a part: its first success counts, and its last failure before that.
        won = tried.success.nonzero()[0]
        won = won[firsts(parts[won])]
        works[parts[won]], works_slack[parts[won]] = sizes[won], tried.slack[won]
        lost = (sizes < works[parts]).nonzero()[0][::-1]
        lost = lost[firsts(parts[lost])]
        fails[parts[lost]], fails_slack[parts[lost]] = sizes[lost], tried.slack[lost]

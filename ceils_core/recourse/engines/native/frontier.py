"""Building cheaper plans lever by lever, keeping the highest score at each price.

That is how a knapsack is packed, but each mix is really scored, so gains need not add up. It suits
trees, whose scores have no slope to follow and change only at their splits.
"""

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried, firsts
from ceils_core.types import Floats, Indices

PRICES = 32  # Bands of price, from nothing up to the best plan's.
SWEEPS = 3
SPLITS = 24  # The most that are tried each way, for one lever of one move.
RUNGS = 6


def sweep_frontier(incumbents: Incumbents, rows: Indices, splits: dict[int, Floats]) -> None:
    """`splits` are by feature. A lever that has none, or that moves others, is tried by rungs."""
    order = incumbents.problem.propagator.causal.order
    levers = np.argsort([order.index(j) for j in incumbents.columns])
    frontier = incumbents.judge(rows, np.zeros_like(incumbents.moves[rows]))
    for sweep in range(SWEEPS):
        best = incumbents.judge(rows, incumbents.moves[rows])
        for lever in levers:
            tried = _pull(incumbents, frontier.joined(best), lever, splits, sweep)
            frontier = _best_by_price(incumbents, frontier.joined(tried))


def _pull(
    incumbents: Incumbents, start: Tried, lever: int, splits: dict[int, Floats], sweep: int
) -> Tried:
    """Each of these moves, with each setting of the lever that leaves it cheaper than the best."""
    rest = start.moves.copy()
    rest[:, lever] = 0
    settings = np.sort(_settings(incumbents, start, rest, lever, splits, sweep), axis=1)
    fresh = settings != start.moves[:, [lever]]
    fresh[:, 1:] &= settings[:, 1:] != settings[:, :-1]
    rows, moves = start.rows[fresh.nonzero()[0]], rest[fresh.nonzero()[0]]
    moves[:, lever] = settings[fresh]
    wanted = incumbents.price_each(rows, moves) < incumbents.costs[rows]
    return incumbents.judge(rows[wanted], moves[wanted])


def _settings(
    incumbents: Incumbents,
    start: Tried,
    rest: Floats,
    lever: int,
    splits: dict[int, Floats],
    sweep: int,
) -> Floats:
    rows, problem, j = start.rows, incumbents.problem, incumbents.columns[lever]
    if incumbents.sets_level[lever]:
        return np.arange(incumbents.level_counts[lever] + 1.0) * incumbents.open[rows, lever, None]
    reach = np.column_stack([incumbents.reach_down[rows, lever], incumbents.reach_up[rows, lever]])
    if problem.cost.is_simple:
        spare = incumbents.budgets[rows] - incumbents.cost(rest)
        reach = np.minimum(reach, np.floor(incumbents.steps_for(spare[:, None])[:, [lever]]))
    # Each sweep takes other rungs, and other splits where there are too many.
    offset, settings = 1 - sweep / SWEEPS, [np.zeros((len(rows), 1))]
    if j in splits and lever not in incumbents.wait:
        step = incumbents.steps[lever]
        here = problem.room.factual[rows, j, None] + start.knock_on[:, [j]]
        for way, steps in zip((-1, 1), reach.T[..., None], strict=True):
            points = way * splits[j][::way]
            first, end = (points.searchsorted(way * here + x) for x in (0, steps * step))
            if count := min(SPLITS, (end - first).max()):
                stride = np.maximum((end - first) / SPLITS, 1)
                places = first + np.ceil((np.arange(count) + offset) * stride).astype(int) - 1
                sizes = np.ceil((points.take(places, mode="clip") - way * here) / step)
                settings.append(way * sizes * (places < end))
    if j not in splits or lever in incumbents.wait or incumbents.moves_others[lever]:
        rungs = (np.arange(RUNGS) + offset) / RUNGS
        settings += [-np.ceil(reach[:, :1] * rungs), np.ceil(reach[:, 1:] * rungs)]
    return np.hstack(settings)


def _best_by_price(incumbents: Incumbents, tried: Tried) -> Tried:
    prices = incumbents.price_each(tried.rows, tried.moves)
    shares = prices / np.maximum(incumbents.costs[tried.rows], 1e-300)
    kept = np.flatnonzero((shares < 1) & tried.kept)
    bands = tried.rows[kept] * (PRICES + 1) + np.ceil(shares[kept] * PRICES).astype(int)
    return tried.take(kept[firsts(bands, -tried.slack[kept], prices[kept])])

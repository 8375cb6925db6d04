"""Changing one lever of a move, and giving another all that is then left of the budget."""

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, among_highest
from ceils_core.recourse.engines.native.leads import Leads
from ceils_core.recourse.engines.native.shrink import shrink_most_promising
from ceils_core.types import Floats, Indices, Mask

MAIN_PARTS = 5  # Of a plan with more, only the dearest are traded.
STEPS = np.array([-1, -2, 1, 2])
SHARES = np.array([-1, -0.7, -0.45, -0.2, 0.3])


def trade(incumbents: Incumbents, rows: Indices, leads: Leads, scale: float) -> None:
    """Try the trades that would make each row's best plan cheaper. `scale` sizes the changes."""
    bases = incumbents.moves[rows]
    traded = (bases == 0) | among_highest(incumbents.cost.by_feature(bases), MAIN_PARTS)
    owners, levers, moves = _changed(incumbents, rows, traded, leads, scale)
    # A lever in use pays in its own direction, and an idle one in those in which it leads.
    ways = np.sign(bases)[..., None] == [-1, 1]
    in_use = ways.any(axis=2, keepdims=True)
    ways = np.where(in_use, ways, leads.ways[rows]) & (traded & ~incumbents.sets_level)[..., None]
    pays = ways[owners] & (in_use[owners] | (bases[owners, levers] != 0)[:, None, None])
    pays[np.arange(len(owners)), levers] = False
    places, payers, up = pays.nonzero()

    rows, moves, each = rows[owners[places]], moves.take(places, axis=0), np.arange(len(places))
    moves[each, payers] = 0
    spare = incumbents.budgets[rows] * (1 - 1e-9) - incumbents.cost(moves)
    reach = np.where(up, incumbents.reach_up[rows, payers], incumbents.reach_down[rows, payers])
    sizes = np.minimum(np.floor(incumbents.steps_for(spare, payers)), reach)
    moves[each, payers] = np.where(up, sizes, -sizes)
    is_new = (sizes > 0) | (bases[owners[places], payers] != 0)
    wanted = is_new & (incumbents.price_each(rows, moves) < incumbents.costs[rows])
    shrink_most_promising(incumbents, incumbents.judge(rows[wanted], moves[wanted]))


def _changed(
    incumbents: Incumbents, rows: Indices, traded: Mask, leads: Leads, scale: float
) -> tuple[Indices, Indices, Floats]:
    """Moves that differ from a best plan in one lever, with the plan and the lever of each."""
    bases = incumbents.moves[rows]
    sizes, sets_level = np.abs(bases)[..., None], incumbents.sets_level[:, None]
    shares = np.rint(sizes * np.where(SHARES > -1, SHARES * scale, -1))
    resized = np.concatenate([sizes + STEPS, sizes + shares], axis=2).clip(0)
    afforded = incumbents.steps_for(incumbents.budgets[rows, None])[..., None]
    first = np.concatenate([np.ones_like(sizes), np.ceil(afforded * scale / 4)], axis=2)
    begun = np.concatenate([-first * leads.ways[rows, :, :1], first * leads.ways[rows, :, 1:]], 2)
    settings = np.concatenate(
        [
            np.where(sets_level, 0, resized * np.sign(bases)[..., None]),
            np.where(sets_level | (sizes > 0), 0, begun),
            leads.levels[rows],
        ],
        axis=2,
    )
    settings.sort(axis=2)
    fresh = (settings != bases[..., None]) & traded[..., None]
    fresh[..., 1:] &= settings[..., 1:] != settings[..., :-1]
    owners, levers, _ = fresh.nonzero()
    moves = bases.take(owners, axis=0)
    moves[np.arange(len(owners)), levers] = settings[fresh]
    return owners, levers, moves

"""Random moves. Every row gets the same draws, so its answer can't depend on its batch."""

import numpy as np
from numpy.random import Generator

from ceils_core.recourse.engines.native.incumbents import Incumbents
from ceils_core.types import Floats, Indices, Mask

EXAMPLES = 128


def anywhere(incumbents: Incumbents, rows: Indices, count: int, random: Generator) -> Floats:
    """Moves of any size, many of them with features at their bounds."""
    shape = (count, len(incumbents.columns))
    share = np.minimum(1, random.random(shape) ** random.uniform(0.5, 3, (count, 1)) * 1.4)
    bounds = _directed(incumbents, rows, shape, random)
    return _sparse_with_levels(
        incumbents, np.sign(bounds) * np.ceil(share * np.abs(bounds)), random
    )


def towards_examples(incumbents: Incumbents, rows: Indices) -> Floats:
    """Moves that give the actionable features the values of other rows of the data."""
    return incumbents.towards(rows, incumbents.problem.examples[:EXAMPLES])


def within_budget(incumbents: Incumbents, rows: Indices, count: int, random: Generator) -> Floats:
    """Moves in all directions that cost just less than the row's best, or sometimes much less."""
    shape = (count, len(incumbents.columns))
    bounds = _directed(incumbents, rows, shape, random)
    budget = incumbents.budgets[rows, None] * np.minimum(1, random.uniform(0.4, 4, count))
    shares = random.exponential(size=shape)
    moves = np.sign(bounds) * incumbents.steps_for(budget[..., None] * shares)
    moves = _sparse_with_levels(incumbents, moves, random)
    moves = np.where(
        incumbents.sets_level & (incumbents.cost.weights >= budget[..., None]), 0.0, moves
    )
    for _ in range(2):  # What a bound cuts off is spent on the other features.
        moves = _rescale(incumbents, moves, budget)
        moves = np.where(incumbents.sets_level, moves, moves.clip(-np.abs(bounds), np.abs(bounds)))
    return _spend_rest(
        incumbents, rows, moves, budget, _pick(moves != 0, incumbents, random, 0.0), np.sign(bounds)
    )


def exchanges(incumbents: Incumbents, rows: Indices, moves: Floats, random: Generator) -> Floats:
    """The moves with some effort shifted between features, made cheaper than the row's best."""
    count, width = moves.shape[1:]
    budget = np.repeat(incumbents.budgets[rows, None], count, axis=1)
    active = untouched = moves != 0
    open_way = np.sign(_directed(incumbents, rows, (count, width), random))
    affordable = incumbents.steps_for(incumbents.budgets[rows, None, None])
    for chance in (1.0, 0.35):
        changed = _pick(active, incumbents, random, 0.4, levels_too=True)
        share = np.exp(random.uniform(np.log(0.01), 0, count)) * (random.random(count) < chance)
        size = np.ceil(affordable * share[:, None])
        way = np.where(active, random.choice([-1.0, 1.0], (count, 1)), open_way)
        shifted = moves + way * size
        shifted[shifted * moves < 0] = 0
        level = np.floor(random.random((count, 1)) * incumbents.level_counts) + 1
        level = np.where(active & (random.random((count, 1)) < 0.3), 0, level)
        shifted = np.where(incumbents.sets_level, np.where(size > 0, level, moves), shifted)
        moves = np.where(changed, shifted, moves)
        untouched = untouched & ~changed
    payer = _pick(untouched, incumbents, random, 0.25)
    spread = (random.random(count) < 0.3) | (incumbents.cost(np.where(payer, 0.0, moves)) >= budget)
    moves = np.where(spread[..., None], _rescale(incumbents, moves, budget), moves)
    return _spend_rest(incumbents, rows, moves, budget, payer, open_way)


def _sparse_with_levels(incumbents: Incumbents, shifts: Floats, random: Generator) -> Floats:
    """Draw the levels, and keep at least two features a move: more often few than many."""
    count, width = shifts.shape[1:]
    kept = random.random((count, width)).argsort(axis=1) < width ** random.random((count, 1)) + 0.3
    levels = np.floor(random.random((count, width)) * incumbents.level_counts) + 1
    moves: Floats = np.where(incumbents.sets_level, levels, shifts) * kept
    return moves


def _directed(
    incumbents: Incumbents, rows: Indices, shape: tuple[int, int], random: Generator
) -> Floats:
    """The furthest move of each feature, in one of the directions that are open to it."""
    ends = []
    for down, up in (
        (incumbents.room_down, incumbents.room_up),
        (incumbents.reach_down, incumbents.reach_up),
    ):
        down, up = down[rows], up[rows]
        ends += [np.where(down > 0, -down, up), np.where(up > 0, up, -down)]
    drawn = random.choice(len(ends), shape, p=[0.375, 0.375, 0.125, 0.125])
    furthest: Floats = np.stack(ends, axis=1)[:, drawn, np.arange(shape[1])]
    return furthest


def _pick(
    active: Mask,
    incumbents: Incumbents,
    random: Generator,
    others: float,
    *,
    levels_too: bool = False,
) -> Mask:
    """One feature a move: an active one, except in the share `others` of the moves."""
    count, width = active.shape[1:]
    merit = random.random((count, width)) + active * (random.random((count, 1)) >= others)
    if not levels_too:
        merit = merit - 3 * incumbents.sets_level
    picked: Mask = merit.argmax(axis=2)[..., None] == np.arange(width)
    return picked


def _rescale(incumbents: Incumbents, moves: Floats, budget: Floats) -> Floats:
    """Stretch the shifts so that, with the levels, they cost the budget."""
    costs = incumbents.cost.by_feature(moves)
    fixed = costs[..., incumbents.sets_level].sum(axis=2)
    shifts = np.maximum(costs[..., ~incumbents.sets_level].sum(axis=2), 1e-200)
    factor = (np.maximum(budget - fixed, 0) / shifts) ** (1 / incumbents.cost.power)
    return np.where(incumbents.sets_level, moves, moves * np.minimum(factor, 1e30)[..., None])


def _spend_rest(
    incumbents: Incumbents,
    rows: Indices,
    moves: Floats,
    budget: Floats,
    payer: Mask,
    open_way: Floats,
) -> Floats:
    """Round to whole steps, and give the payer as many as keep the move under its budget."""
    payer = payer & ~incumbents.sets_level
    down, up = incumbents.reach_down[rows, None], incumbents.reach_up[rows, None]
    way = np.where(moves != 0, np.sign(moves), open_way)
    kept = np.where(incumbents.sets_level, moves, np.rint(moves).clip(-down, up)) * ~payer
    rest = budget * (1 - 1e-9) - incumbents.cost(kept)
    return kept + (payer * way * np.floor(incumbents.steps_for(rest[..., None]))).clip(-down, up)

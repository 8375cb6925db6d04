"""Random moves. Every row gets the same draws, so its answer can't depend on its batch."""

import numpy as np
from numpy.random import Generator

from ceils_core.recourse.engines.native.board import Board
from ceils_core.types import Floats, Indices, Mask


def anywhere(board: Board, rows: Indices, count: int, random: Generator) -> Floats:
    """Moves of any size, many of them with features at their bounds."""
    shape = (count, len(board.columns))
    share = np.minimum(1, random.random(shape) ** random.uniform(0.5, 3, (count, 1)) * 1.4)
    moves = _directed(board, rows, random.random(shape))
    return _with_levels(board, np.ceil(share * np.abs(moves)) * np.sign(moves), _sparse(shape, random), random)


def towards_examples(board: Board, rows: Indices) -> Floats:
    """Moves that give the actionable features the values of other rows of the data."""
    examples = board.problem.examples[None, :, board.columns]
    factual = board.problem.world.factual[rows][:, None, board.columns]
    return np.where(board.sets_level, examples + 1, np.rint((examples - factual) / board.steps))


def within_budget(board: Board, rows: Indices, count: int, random: Generator) -> Floats:
    """Moves in all directions that cost just less than the row's best, or sometimes much less."""
    shape = (count, len(board.columns))
    bounds = _directed(board, rows, random.random(shape))
    budget = board.best_cost[rows, None] * np.minimum(1, random.uniform(0.4, 4, count))
    shares = random.exponential(size=shape)
    moves = np.sign(bounds) * board.steps_for(budget[..., None] * shares)
    moves = _with_levels(board, moves, _sparse(shape, random), random)
    moves = np.where(board.sets_level & (board.cost.weights >= budget[..., None]), 0.0, moves)
    for _ in range(2):  # What a bound cuts off is spent on the other features.
        moves = _rescale(board, moves, budget)
        moves = np.where(board.sets_level, moves, moves.clip(-np.abs(bounds), np.abs(bounds)))
    return _spend_rest(board, rows, moves, budget, _pick(moves != 0, board, random, 0.0), random)


def exchanges(board: Board, rows: Indices, base: Floats, count: int, random: Generator) -> Floats:
    """Moves near `base` that shift effort between features and cost less than the row's best."""
    width = len(board.columns)
    budget = np.repeat(board.best_cost[rows, None], count, axis=1)
    moves = np.repeat(base[:, None], count, axis=1)
    active = moves != 0
    for chance in (1.0, 0.35):
        changed = _pick(active, board, random, 0.4, levels_too=True)
        share = np.exp(random.uniform(np.log(0.01), 0, count)) * (random.random(count) < chance)
        size = np.ceil(board.steps_for(budget[..., None]) * share[:, None])
        way = np.sign(_directed(board, rows, random.random((count, width))))
        way = np.where(active, np.where(random.random(count) < 0.5, 1, -1)[:, None], way)
        shifted = moves + way * size
        shifted[shifted * moves < 0] = 0
        level = np.floor(random.random((count, 1)) * board.level_counts) + 1
        level = np.where(active & (random.random((count, 1)) < 0.3), 0, level)
        shifted = np.where(board.sets_level, np.where(size > 0, level, moves), shifted)
        moves = np.where(changed, shifted, moves)
    payer = _pick(active & ~changed if width > 1 else active, board, random, 0.25)
    spread = (random.random(count) < 0.3) | (board.cost(np.where(payer, 0.0, moves)) >= budget)
    moves = np.where(spread[..., None], _rescale(board, moves, budget), moves)
    return _spend_rest(board, rows, moves, budget, payer, random)


def _sparse(shape: tuple[int, int], random: Generator) -> Mask:
    """Which features each move uses: at least two, and more often few than many."""
    used = np.ceil(shape[1] ** random.random((shape[0], 1)) + 0.3)
    chosen: Mask = random.random(shape).argsort(axis=1) < used
    return chosen


def _directed(board: Board, rows: Indices, draws: Floats) -> Floats:
    """The furthest move in a direction open to each feature, chosen by `draws`."""
    stretch = (draws * 1000 % 1) < 0.25
    down = np.where(stretch, board.reach_down[rows, None], board.room_down[rows, None])
    up = np.where(stretch, board.reach_up[rows, None], board.room_up[rows, None])
    return np.where((down == 0) | ((draws < 0.5) & (up > 0)), up, -down)


def _with_levels(board: Board, moves: Floats, used: Mask, random: Generator) -> Floats:
    levels = np.floor(random.random(used.shape) * board.level_counts) + 1
    return np.where(board.sets_level, levels, moves) * used


def _pick(
    active: Mask, board: Board, random: Generator, others: float, *, levels_too: bool = False
) -> Mask:
    """One feature a move: an active one, except in the share `others` of the moves."""
    count, width = active.shape[1:]
    merit = random.random((count, width)) + active * (random.random((count, 1)) >= others)
    if not levels_too:
        merit = merit - 3 * board.sets_level
    picked: Mask = merit.argmax(axis=2)[..., None] == np.arange(width)
    return picked


def _rescale(board: Board, moves: Floats, budget: Floats) -> Floats:
    """Stretch the shifts so that, with the levels, they cost the budget."""
    fixed = board.cost(moves * board.sets_level)
    shifts = np.maximum(board.cost(moves * ~board.sets_level), 1e-300)
    factor = (np.maximum(budget - fixed, 0) / shifts) ** (1 / board.cost.power)
    return np.where(board.sets_level, moves, moves * np.minimum(factor, 1e30)[..., None])


def _spend_rest(
    board: Board, rows: Indices, moves: Floats, budget: Floats, payer: Mask, random: Generator
) -> Floats:
    """Round to whole steps, and give the payer as many as keep the move under its budget."""
    payer = payer & ~board.sets_level
    down, up = board.reach_down[rows, None], board.reach_up[rows, None]
    way = np.where(moves != 0, np.sign(moves), np.sign(_directed(board, rows, random.random(moves.shape[1:]))))
    kept = np.where(board.sets_level, moves, np.rint(moves).clip(-down, up)) * ~payer
    rest = budget * (1 - 1e-9) - board.cost(kept)
    return kept + (payer * way * np.floor(board.steps_for(rest[..., None]))).clip(-down, up)

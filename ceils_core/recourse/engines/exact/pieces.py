"""Functions that aren't linear, written with flags. Each allows at least the true value."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from ceils_core.recourse.engines.exact.program import Program
from ceils_core.recourse.engines.exact.sums import ONE, ZERO, Sum, total, weighted
from ceils_core.table.steps import STEP_DUST

PRODUCT_BITS = 14
FINEST_GRAIN = 1e-4  # As a share of the largest weight. The solver can't see a finer one.


def relu(program: Program, value: Sum, bounds: tuple[float, float] | None = None) -> Sum:
    low, high = bounds or program.bounds(value)
    if high <= 0:
        return ZERO
    if low >= 0:
        return value
    result, is_on = program.variable(0, high), program.flag()
    program.require(result - value, low=0)
    program.require(result - value + low * (1 - is_on), high=0)
    program.require(result - high * is_on, high=0)
    if (budget := program.budget).is_set:
        least, most = budget.envelope(value)
        program.require(result - budget.mix(most.clip(0)), high=0)
        budget.note(result, np.array([least * (least[0] > 0), most.clip(0)]))
    return result


def lesser(program: Program, first: Sum, second: Sum) -> Sum:
    low, high = map(min, program.bounds(first), program.bounds(second))
    return program.named(first - relu(program, first - second), low, high)


def greater(program: Program, first: Sum, second: Sum) -> Sum:
    return -lesser(program, -first, -second)


def clipped(program: Program, value: Sum, low: float, high: float) -> Sum:
    bottom, top = program.bounds(value)
    result = value + relu(program, low - value) - relu(program, value - high)
    return program.named(result, min(max(bottom, low), high), max(min(top, high), low))


def rounded(program: Program, value: Sum, bounds: tuple[float, float]) -> Sum:
    """A half may go either way."""
    half = 0.5 + STEP_DUST
    result = program.variable(math.ceil(bounds[0] - half), math.floor(bounds[1] + half), whole=True)
    program.require(result - value, -half, half)
    program.budget.note(result, program.budget.envelope(value) + np.array([[-half], [half]]))
    return result


def above_all(program: Program, values: Sequence[Sum]) -> Sum:
    """Only for a place where less is better, since it may be more than the largest value."""
    lows, highs = zip(*map(program.bounds, values), strict=True)
    result = program.variable(max(lows), max(highs))
    for value in values:
        program.require(result - value, low=0)
    return result


def one_of(program: Program, count: int) -> list[Sum]:
    flags = [program.flag() for _ in range(count)] if count != 1 else [ONE]
    program.require(total(flags), 1, 1)
    return flags


def largest(program: Program, values: Sequence[Sum]) -> list[Sum]:
    """A flag for each value. A tie may go either way."""
    top, flags = above_all(program, values), one_of(program, len(values))
    for value, flag in zip(values, flags, strict=True):
        program.require_if(flag, top - value, STEP_DUST)
    return flags


def differs(program: Program, whole: Sum, number: float) -> Sum:
    """It can be 1 only if the whole number is not this one."""
    low, high = program.bounds(whole)
    if not low - STEP_DUST <= number <= high + STEP_DUST:
        return ONE
    sides = []
    for way, has_room in ((1, low < number - 0.5), (-1, high > number + 0.5)):
        if has_room:
            sides.append(program.flag())
            program.require_if(sides[-1], way * (whole - number), -1)
    return total(sides)


def product(program: Program, first: Sum, second: Sum) -> Sum:
    """The second is written in binary. Only its remainder's part is inexact (McCormick, 1976)."""
    if not first.terms or not second.terms:
        return first * second.constant if first.terms else second * first.constant
    (low, high), (start, end) = program.bounds(first), program.bounds(second)
    unit = max(grain(program, second), (end - start) / 2**PRODUCT_BITS)
    places = [unit * 2**bit for bit in range(int((end - start) / unit + STEP_DUST).bit_length())]
    bits = [program.flag() for _ in places]
    if unit != grain(program, second):
        places, bits = [*places, unit], [*bits, program.variable(0, 1)]
    program.require(second - weighted(places, bits), start, start)
    parts = [program.variable(min(low, 0), max(high, 0)) for _ in bits]
    for part, bit in zip(parts, bits, strict=True):
        program.require(part - low * bit, low=0)
        program.require(part - high * bit, high=0)
        program.require(first - part - low * (1 - bit), low=0)
        program.require(first - part - high * (1 - bit), high=0)
    corners = [x * y for x in (low, high) for y in (start, end)]
    return program.named(start * first + weighted(places, parts), min(corners), max(corners))


def grain(program: Program, value: Sum) -> float:
    """The value moves only in whole multiples of this. It is 0 if no such amount is known."""
    if not value.terms or not all(program.is_whole[i] for i in value.terms):
        return 0.0
    size = max(map(abs, value.terms.values()))
    shares = [x / size for x in value.terms.values()]
    fractions = [Fraction(x).limit_denominator(round(1 / FINEST_GRAIN)) for x in shares]
    if any(abs(x - y) > 1e-13 for x, y in zip(shares, fractions, strict=True)):
        return 0.0
    share = 1 / reduce(math.lcm, (x.denominator for x in fractions))
    return size * share if share >= FINEST_GRAIN else 0.0

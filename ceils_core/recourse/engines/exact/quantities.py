"""A feature's final value in a program: an amount or a rank on its steps, or one of some levels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ceils_core.recourse.engines.exact.program import Program, UnwritableError
from ceils_core.recourse.engines.exact.sums import ONE, ZERO, Sum, weighted
from ceils_core.table.columns import Feature
from ceils_core.table.steps import STEP_DUST, tidy
from ceils_core.types import Floats

MAX_CASES = 2048
FINE = 1000  # A value that may lie between steps is told apart to this many parts of one.

# A sum that is known to be at least this function of the steps moved. It never falls outwards.
Floor: TypeAlias = tuple[Sum, Callable[[Floats], Floats]]


@dataclass(frozen=True, eq=False)
class Cases:
    """Exactly one of the `flags` is 1. Each case is stood for by one of `values`."""

    values: Floats
    flags: list[Sum]


@dataclass(frozen=True, eq=False)
class Level:
    cases: Cases

    @property
    def value(self) -> Sum:
        return weighted(self.cases.values, self.cases.flags)

    def flag(self, code: float) -> Sum:
        return weighted(self.cases.values == code, self.cases.flags)


@dataclass(frozen=True, eq=False)
class Amount:
    """`origin` plus `steps` times `unit`. Its points are the steps, or else fine parts of them."""

    program: Program
    feature: Feature
    origin: float
    unit: float
    steps: Sum
    is_whole: bool = True
    floors: tuple[Floor, ...] = ()
    _ladders: dict[bytes, list[Sum]] = field(default_factory=dict, init=False)

    @property
    def value(self) -> Sum:
        return self.origin + self.unit * self.steps

    @property
    def points_a_step(self) -> int:
        return 1 if self.is_whole else FINE

    @property
    def ends(self) -> tuple[float, float]:
        """Its first point and its last."""
        low, high = np.multiply(self.program.bounds(self.steps), self.points_a_step)
        return np.floor(low + STEP_DUST), np.ceil(high - STEP_DUST)

    def at(self, points: Floats) -> Floats:
        values = tidy(
            self.origin + points / self.points_a_step * self.unit, self.feature.exact_decimals
        )
        return np.where(points == 0, self.origin, values)

    def place(self, values: Floats) -> Floats:
        """Where these values lie among the points, fractions included."""
        return (values - self.origin) / (self.unit / self.points_a_step)

    @property
    def points(self) -> Floats:
        low, high = self.ends
        if high - low >= MAX_CASES or not self.is_whole:
            raise UnwritableError(f"each of the many values of {self.feature.name!r} by itself")
        return np.arange(low, high + 1)

    @property
    def cases(self) -> Cases:
        return Cases(self.at(self.points), self.split(self.points))

    def split(self, starts: Floats) -> list[Sum]:
        """A flag for each run of points. They start at these, of which the first is its first."""
        if starts.tobytes() not in self._ladders:
            self._ladders[starts.tobytes()] = self._ladder(starts)
        return self._ladders[starts.tobytes()]

    def _ladder(self, starts: Floats) -> list[Sum]:
        """One flag for being past each start, which branches far better than one for each run."""
        program, fine, starts = self.program, self.points_a_step, np.ceil(starts)
        rungs = [ONE, *(program.flag() for _ in starts[1:]), ZERO]
        flags = [lower - upper for lower, upper in pairwise(rungs)]
        for flag in flags[1:-1]:
            program.require(flag, low=0)
        lows, highs = starts.copy(), np.append(starts[1:] - 1, self.ends[1])
        if not self.is_whole:
            # A run may reach the next point, unless that is a whole step, where values often rest.
            lows[1:] -= np.where((starts[1:] - 1) % fine, 1, 0.9)
            highs[:-1] += np.where(starts[1:] % fine, 1, 0.9)
        lows, highs = lows / fine, highs / fine
        program.require(self.steps - weighted(lows, flags), low=0)
        program.require(self.steps - weighted(highs, flags), high=0)
        for value, least in self.floors:
            program.require(value - weighted(least(np.clip(0, lows, highs)), flags), low=0)
        return flags


Quantity: TypeAlias = Amount | Level


def fixed(value: float) -> Level:
    return Level(Cases(np.array([value]), [ONE]))

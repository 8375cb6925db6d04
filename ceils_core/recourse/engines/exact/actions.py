"""One row's actions as variables, with the time that they take and how many they are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.engines.exact.pieces import above_all, clipped, differs
from ceils_core.recourse.engines.exact.program import Program, Solution
from ceils_core.recourse.engines.exact.sums import ZERO, Sum, total, weighted
from ceils_core.recourse.problem import Problem
from ceils_core.table.steps import STEP_DUST, steps_within
from ceils_core.types import Floats

LONGEST_TABLE = 100_000


@dataclass(frozen=True, eq=False)
class Shift:
    """In steps, which the flow makes whole. Both ways at once is mere waste, so seldom barred."""

    up: Sum
    down: Sum

    @property
    def steps(self) -> Sum:
        return self.up - self.down

    @property
    def size(self) -> Sum:
        return self.up + self.down


@dataclass(frozen=True, eq=False)
class Setting:
    """A flag for each level that an unordered category may be set to."""

    flags: dict[int, Sum]

    @property
    def steps(self) -> Sum:
        return weighted([code + 1 for code in self.flags], self.flags.values())

    @property
    def size(self) -> Sum:
        return total(self.flags.values())


class Actions:
    """`each` has the action on each feature. None that alone costs over `ceiling` is written."""

    def __init__(self, program: Program, problem: Problem, ceiling: float) -> None:
        self.program, self.problem, self.room = program, problem, problem.room
        room, timing = self.room, self.room.timing
        longest = min(room.horizon, ceiling / problem.prices.month + STEP_DUST)
        self.months = program.variable(0, math.floor(longest), whole=True)
        down, up = (self._affordable(way, ceiling) for way in (-1, 1))
        self.each: list[Shift | Setting] = []
        for j in range(len(room.features)):
            if timing.sets_level[j]:
                self.each.append(self._setting(j))
            elif timing.is_clock[j]:
                self.each.append(Shift(self._clock(j, up[j]), ZERO))
            else:
                self.each.append(Shift(*(program.variable(0, x[j]) for x in (up, down))))
        self.paced = np.flatnonzero(np.isfinite(timing.paces) & ~timing.is_clock).tolist()
        for j in self.paced:
            program.require(self._months_for(j) - self.months, high=STEP_DUST)
        self._count()

    def read(self, solution: Solution) -> Floats:
        steps = np.rint([solution(action.steps) for action in self.each])
        return self.problem.whole_steps(steps * self.room.steps)

    def rule_out(self, actions: Floats) -> None:
        steps = np.rint(actions / self.room.steps)
        changes = (differs(self.program, x.steps, y) for x, y in zip(self.each, steps, strict=True))
        self.program.require(total(changes), low=1)

    def _affordable(self, way: int, ceiling: float) -> Floats:
        """For each feature, the most steps that way. A knock-on may leave room for more."""
        room, follows = self.room, self.problem.propagator.follows
        down, up = np.array([room.shifts(j) for j in range(len(room.features))])[..., 0].T
        gap = np.where(follows, up - down, up if way > 0 else -down)
        most, allowed = (
            (room.most_up, room.may_raise) if way > 0 else (room.most_down, room.may_lower)
        )
        high = steps_within(np.minimum(gap, most[0]), room.steps) * (allowed & room.open[0])
        is_unpriced = [x.is_category for x in room.features] | room.timing.is_clock
        low = np.where(is_unpriced | np.isinf(ceiling), high, 0)
        while (low < high).any():
            middle = np.ceil((low + high) / 2)
            costs = self.problem.cost.alone(np.zeros(1, int), way * (middle * room.steps)[None])[0]
            low, high = np.where(
                costs <= ceiling, (middle, high), (low, np.maximum(middle - 1, low))
            )
        return high

    def _setting(self, j: int) -> Setting:
        room, codes = self.room, np.arange(len(self.room.features[j].levels))
        allowed = room.may_become(j, np.zeros_like(codes), 1.0 * codes) & room.actionable[j]
        if not self.problem.propagator.follows[j]:
            allowed &= room.may_set(j)[0] & (codes != room.factual[0, j])
        action = Setting(
            {x: self.program.flag() for x in codes[allowed & room.open[0, j]].tolist()}
        )
        self.program.require(action.size, high=1)
        return action

    def _clock(self, j: int, most: float) -> Sum:
        room, program = self.room, self.program
        rate, months = room.timing.paces[j] / room.steps[j], np.arange(room.horizon + 1)
        table = steps_within(months * room.timing.paces[j], room.steps[j])
        ticks = program.variable(0, table[int(program.bounds(self.months)[1])], whole=True)
        behind = rate * months - table
        program.require(rate * self.months - ticks, behind.min() - 1e-7, behind.max() + 1e-7)
        end = steps_within(room.high[0, j] - room.factual[0, j], room.steps[j])
        ticks = clipped(program, ticks, 0, end)
        return program.named(ticks, 0, min(program.bounds(ticks)[1], most), whole=True)

    def _months_for(self, j: int) -> Sum:
        return self.each[j].size * (self.room.steps[j] / self.room.timing.paces[j])

    def _count(self) -> None:
        room, is_clock = self.room, self.room.timing.is_clock
        leaders = np.unique(room.leader[[bool(x.size.terms) for x in self.each]])
        is_capped = room.max_actions < len(leaders)
        if not is_capped and room.may_wait[0]:
            return
        acts = [ZERO if is_clock[j] else self._acts(x) for j, x in enumerate(self.each)]
        waits = self._waits() if is_clock.any() else ZERO
        self.program.require(waits, high=float(room.may_wait[0]))
        members = ([acts[j] for j in np.flatnonzero(room.leader == x)] for x in leaders)
        count = total(above_all(self.program, flags) for flags in members)
        self.program.require(count + waits, high=room.max_actions)

    def _acts(self, action: Shift | Setting) -> Sum:
        if isinstance(action, Setting):
            return action.size
        ways: Sequence[Sum] = [x for x in (action.up, action.down) if x.terms]
        flags = [self.program.flag() for _ in ways]
        for way, flag in zip(ways, flags, strict=True):
            self.program.require_if(1 - flag, way, 0)
        self.program.require(total(flags), high=1)
        return total(flags)

    def _waits(self) -> Sum:
        """It is 1 unless the plan takes no time, or some action needs its last month."""
        program, waits = self.program, self.program.flag()
        reasons = [program.flag() for _ in range(1 + len(self.paced))]
        program.require(waits + total(reasons), low=1)
        program.require_if(reasons[0], self.months, 0)
        for j, reason in zip(self.paced, reasons[1:], strict=True):
            most = program.bounds(self.each[j].size)[1]
            months = np.arange(min(most, LONGEST_TABLE) + 1) * self.room.steps[j]
            months /= self.room.timing.paces[j]
            spare = (np.ceil(months - STEP_DUST) - months).max() if most <= LONGEST_TABLE else 1
            program.require_if(reason, self.months - self._months_for(j), spare + 1e-7)
        return waits

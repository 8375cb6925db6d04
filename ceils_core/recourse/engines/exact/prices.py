"""What a program's actions cost. Where that is curved, it is written a little too low."""

from functools import partial

import numpy as np

from ceils_core.recourse.engines.exact.actions import Actions, Setting, Shift
from ceils_core.recourse.engines.exact.pieces import above_all, one_of
from ceils_core.recourse.engines.exact.quantities import Floor
from ceils_core.recourse.engines.exact.sums import ZERO, Sum, total, weighted
from ceils_core.types import Floats

CHORD_RATIO = 1.02  # Chords of a square this far apart miss it by at most 0.01%.
PIECES = 12  # Of a percentile's curve. It also gets exact around each plan that was tried.


class Price:
    """Costs are in this `unit`, so that the solver's tolerances mean the same in every problem.

    `floors` tie the cost of a feature's action to its steps. `straight` is the part of the `total`
    that is a price for each step or level. `tried` has a line for each plan.
    """

    def __init__(self, actions: Actions, unit: float, tried: Floats) -> None:
        self.program, self.problem, self.unit = actions.program, actions.problem, unit
        room, self._tried = actions.room, np.rint(tried / actions.room.steps)
        parts = [self._part(j, action) for j, action in enumerate(actions.each)]
        self.floors: dict[int, Floor] = {
            j: (part, partial(self._of_steps, j))
            for j, part in enumerate(parts)
            if part.terms and j not in self.problem.prices.destinations
        }
        is_straight = self.problem.prices.simple.power == 1 and not self.problem.prices.percentiles
        apart = {*self.problem.prices.destinations, *(j for x in room.groups for j in x.positions)}
        self.straight = total(x for j, x in enumerate(parts) if is_straight and j not in apart)
        for group in room.groups:
            dearest = above_all(self.program, [parts[j] for j in group.positions])
            parts = [ZERO if j in group.positions else x for j, x in enumerate(parts)] + [dearest]
        self.total = total(parts) + actions.months * (self.problem.prices.month / unit)

    def _of_steps(self, j: int, steps: Floats) -> Floats:
        room = self.problem.room
        actions = np.zeros((len(steps), len(room.features)))
        actions[:, j] = steps * room.steps[j]
        return self.problem.cost.alone(np.zeros(len(steps), int), actions)[:, j] / self.unit

    def _part(self, j: int, action: Shift | Setting) -> Sum:
        prices = self.problem.prices
        if not action.size.terms or self.problem.room.timing.is_clock[j]:
            return ZERO
        if isinstance(action, Setting):
            codes = np.array(list(action.flags), dtype=float)
            return weighted(self._of_steps(j, codes + 1), action.flags.values())
        if j in prices.percentiles or j in prices.destinations:
            return self._bent(j, action)
        each = self._of_steps(j, np.ones(1)).item()
        if prices.simple.power == 1:
            return each * action.size
        most = max(self.program.bounds(x)[1] for x in (action.up, action.down))
        count = np.ceil(np.log(most) / np.log(CHORD_RATIO))
        near = np.unique(np.append(np.floor(CHORD_RATIO ** np.arange(count)), 0))
        part = self.program.variable(0, each * most**2)
        for k in near:
            self.program.require(part - each * ((2 * k + 1) * action.size - k * (k + 1)), low=0)
        return part

    def _bent(self, j: int, action: Shift) -> Sum:
        """One straight piece for each run of steps, lowered until it is nowhere above the cost."""
        program, room = self.program, self.problem.room
        low, high = program.bounds(action.steps)
        if room.features[j].is_category:
            corners = starts = np.arange(low, high + 1)
        else:
            bends = (
                self.problem.prices.percentiles[j][0].values - room.factual[0, j]
            ) / room.steps[j]
            corners = np.unique(
                np.hstack([np.floor(bends), np.ceil(bends), low, 0, high]).clip(low, high)
            )
            places = np.rint(np.linspace(0, len(corners) - 1, PIECES)).astype(int)
            tried = corners.searchsorted(self._tried[:, j, None]) + np.array([-8, -3, -1, 0, 2, 7])
            starts = np.union1d(corners.take(np.append(places, tried), mode="clip"), 0)
        ends = np.append(starts[1:] - 1, high)
        corners = np.union1d(corners, ends)
        costs, flags = self._of_steps(j, corners), one_of(program, len(starts))
        parts, steps = [], []
        for start, end, flag in zip(starts, ends, flags, strict=True):
            inside = (corners >= start) & (corners <= end)
            slope = (costs[inside][-1] - costs[inside][0]) / max(end - start, 1)
            further = program.variable(0, end - start)
            program.require(further - (end - start) * flag, high=0)
            base = (costs[inside] - slope * (corners[inside] - start)).min()
            parts.append(base * flag + slope * further)
            steps.append(start * flag + further)
        program.require(total(steps) - action.steps, 0, 0)
        program.require(
            total(x for x, y in zip(steps, starts, strict=True) if y >= 0) - action.up, 0, 0
        )
        # It may lie above its piece, since the floors ask for the true cost.
        part = program.variable(0, costs.max())
        program.require(part - total(parts), low=0)
        return part

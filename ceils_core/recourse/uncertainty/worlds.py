"""Carrying actions out in many plausible worlds."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ceils_core.errors import InputError, check_number
from ceils_core.models.causal_model import CausalModel
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.propagation import Propagator
from ceils_core.recourse.uncertainty.sampling import WORLDS, Draws
from ceils_core.types import Floats, Indices

PLANS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class Holds:
    """The demand that a plan also work in this share of the worlds."""

    share: float
    draws: Draws

    @property
    def worlds_needed(self) -> int:
        return math.ceil(self.share * WORLDS - 1e-9)


def check_holds(holds: float | None) -> None:
    if holds is not None and (holds is True or not 0 < check_number("holds", holds) <= 1):
        raise InputError(f"holds is a share above 0 and at most 1, such as 0.9; got {holds}.")


class SampledWorlds(Propagator):
    """Each row of a room, once for each draw: its row r in world w is row r * WORLDS + w here."""

    def __init__(self, causal: CausalModel, room: Room, draws: Draws) -> None:
        self.draws = draws
        super().__init__(causal, room.take(np.repeat(np.arange(len(room.factual)), WORLDS)))

    def measure(
        self, rows: Indices, actions: Floats, measure: Callable[[Indices, Floats], Any]
    ) -> Floats:
        """Scores and rivals, each by plan and world. `measure` takes rows and final values."""
        measures = np.empty((2, len(rows), WORLDS))
        for start in range(0, len(rows), PLANS_AT_ONCE):
            block = slice(start, start + PLANS_AT_ONCE)
            copies = (rows[block, None] * WORLDS + np.arange(WORLDS)).ravel()
            # Where a knock-on has used up the room, the person goes as far as the rules allow.
            flow = self.propagate(copies, np.repeat(actions[block], WORLDS, axis=0), shorten=True)
            measures[:, block] = np.reshape(measure(copies // WORLDS, flow.values), (2, -1, WORLDS))
        return measures

    def _predict(self, j: int, rows: Indices, parent_values: Floats) -> Floats:
        if refits := self.draws.refits.get(j):
            return refits.predict(parent_values, rows % WORLDS)
        return super()._predict(j, rows, parent_values)

    def _round(self, j: int, rows: Indices, shift: Floats) -> Floats:
        own, expected = self.room.factual[rows, j], self._expected[j][rows]
        return self.draws.roundings[j].seen(shift, own, expected, rows % WORLDS)

    def _handicap(self, j: int, rows: Indices) -> Floats | float:
        return self.draws.handicaps[j][rows % WORLDS]

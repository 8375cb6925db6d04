"""The levels that a category may become."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Label


@dataclass(frozen=True)
class Levels(Constraint):
    """It binds actions and knock-ons alike. A row may always keep its own level."""

    feature: str
    levels: tuple[Label, ...]

    def narrow(self, room: Room) -> None:
        j = room.positions[self.feature]
        listed = np.array([level in self.levels for level in room.features[j].levels])
        room.levels[j] = room.levels.get(j, True) & listed

    def loosenings(self, room: Room) -> Iterator[Loosening]:
        j = room.positions[self.feature]
        if set(room.features[j].levels) - set(self.levels):
            yield Loosening(j, room.features[j], "levels")

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterator[str]:
        if feature == self.feature:
            yield f"may become {', '.join(map(show, self.levels)) or 'nothing else'}"

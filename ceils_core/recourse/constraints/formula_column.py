"""A column that is worked out from others."""

from dataclasses import dataclass

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True)
class FormulaColumn(Constraint):
    """It is never acted on. Nor is it cut to fit its range, so a plan that leaves that fails."""

    feature: str

    def narrow(self, room: Room) -> None:
        j = room.positions[self.feature]
        room.may_raise[j] = room.may_lower[j] = False

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask:
        j = room.positions[self.feature]
        return (values[:, j] < room.low[rows, j]) | (values[:, j] > room.high[rows, j])

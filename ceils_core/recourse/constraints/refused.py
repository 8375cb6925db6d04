"""Actions that the gate has turned down, so that an engine looks for its next best."""

from dataclasses import dataclass

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Refused(Constraint):
    """`actions` has a line for each row, which is NaN where nothing was refused."""

    actions: Floats

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask:
        return (actions == self.actions[rows]).all(axis=1)

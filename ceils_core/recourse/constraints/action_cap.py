"""The most actions in one plan. A move within a group is one, and so is waiting."""

from dataclasses import dataclass

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True)
class ActionCap(Constraint):
    most: int

    def narrow(self, room: Room) -> None:
        room.max_actions = min(room.max_actions, self.most)

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask:
        return room.count_actions(actions) > self.most

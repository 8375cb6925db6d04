"""Which way a feature may be pushed, and whether it may move at all."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.constraints.rules import Mode
from ceils_core.types import Label

MEANINGS: dict[Mode, str] = {
    "actionable": "Can be changed",
    "increase_only": "Can be raised, not lowered",
    "decrease_only": "Can be lowered, not raised",
    "non_actionable": "Can't be set, but follows its causes",
    "immutable": "Never changes",
    "clock": "Grows by itself with time",
}


@dataclass(frozen=True)
class Direction(Constraint):
    """A mode binds the action. It binds knock-ons too if it is immutable, or with `bind_value`."""

    feature: str
    mode: Mode
    bind_value: bool = False
    freezes_ancestors: bool = False

    def narrow(self, room: Room) -> None:
        j = room.positions[self.feature]
        raises = self.mode in ("actionable", "increase_only", "clock")
        lowers = self.mode in ("actionable", "decrease_only")
        room.may_raise[j] &= raises
        room.may_lower[j] &= lowers
        binds = self.bind_value or self.mode == "immutable"
        if binds and not raises:
            room.may_rise[j] = False
            room.bound(j, high=room.factual[:, j])
        if binds and not lowers:
            room.may_fall[j] = False
            room.bound(j, low=room.factual[:, j])

    def loosenings(self, room: Room) -> Iterator[Loosening]:
        if self.mode not in ("actionable", "immutable", "clock"):
            j = room.positions[self.feature]
            yield Loosening(j, room.features[j], "mode", last_resort=self.mode == "non_actionable")

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterator[str]:
        if feature != self.feature:
            return
        yield MEANINGS[self.mode] + ", and neither do its causes" * self.freezes_ancestors
        if self.bind_value:
            yield "never moves the other way by itself"

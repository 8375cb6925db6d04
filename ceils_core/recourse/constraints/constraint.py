"""The interface that every kind of constraint has."""

from collections.abc import Callable, Iterable

from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Indices, Label, Mask


class Constraint:
    """Something that a plan must respect. A kind overrides only the methods that it needs."""

    def narrow(self, room: Room) -> None:
        """Say what can be said before any plan is tried. Engines then stay inside the room."""

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask | bool:
        """Which of these plans break it. Plan i is for row `rows[i]`, and ends on `values[i]`."""
        return False

    def loosenings(self, room: Room) -> Iterable[Loosening]:
        """The changes to its rule that a way out may offer the room's one row."""
        return ()

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterable[str]:
        """What a report says of it beside this feature's name. `show` writes a value for people."""
        return ()

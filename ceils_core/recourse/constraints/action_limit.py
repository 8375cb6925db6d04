"""The largest action on a feature: an amount, or a share of the row's own value."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.constraints.rules import share_of
from ceils_core.types import Floats, Label


@dataclass(frozen=True)
class ActionLimit(Constraint):
    """It binds the action alone. A knock-on may take the value further."""

    feature: str
    decrease: float | str | None
    increase: float | str | None

    def narrow(self, room: Room) -> None:
        j = room.positions[self.feature]
        room.limit(j, *(_amount(x, room.factual[:, j]) for x in (self.decrease, self.increase)))

    def loosenings(self, room: Room) -> Iterator[Loosening]:
        j = room.positions[self.feature]
        if self.decrease is not None and room.may_lower[j]:
            yield Loosening(j, room.features[j], "max_decrease")
        if self.increase is not None and room.may_raise[j]:
            yield Loosening(j, room.features[j], "max_increase")

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterator[str]:
        for way, most in (("up", self.increase), ("down", self.decrease)):
            if feature == self.feature and most is not None:
                yield f"{way} by at most {show(most)}"


def _amount(most: float | str | None, own: Floats) -> Floats | float:
    if isinstance(most, str):
        return share_of(most) * np.abs(own)
    return np.inf if most is None else most

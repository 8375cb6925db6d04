"""The least and the most that a feature may end on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Label


@dataclass(frozen=True, eq=False)
class ValueRange(Constraint):
    """`low` and `high` are coded as the models see them, and may differ from row to row.

    Only the ends that a rule `stated` are told to people. The others are other people's values.
    """

    feature: str
    low: Floats | float = -np.inf
    high: Floats | float = np.inf
    stated: tuple[Label, Label] = (None, None)

    def narrow(self, room: Room) -> None:
        room.bound(room.positions[self.feature], self.low, self.high)

    def loosenings(self, room: Room) -> Iterator[Loosening]:
        """No end goes past the column's domain."""
        j = room.positions[self.feature]
        feature, own = room.features[j], room.factual[0, j]
        if feature.low < (low := np.minimum(own, self.low).item()):
            yield Loosening(j, feature, "minimum", low, feature.low, own)
        if feature.high > (high := np.maximum(own, self.high).item()):
            yield Loosening(j, feature, "maximum", high, feature.high, own)

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterator[str]:
        for word, end in zip(("at least", "at most"), self.stated, strict=True):
            if feature == self.feature and end is not None:
                yield f"{word} {show(end)}"

"""How a flat model's inputs depend on the features' final values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.models.flat import FlatModel
from ceils_core.recourse.engines.exact.quantities import Amount, Quantity
from ceils_core.types import Floats


@dataclass(frozen=True, eq=False)
class Reader:
    """Finds out how a model's inputs depend on the features, by asking it for them.

    `inputs` takes a line of values for each case, with a column for each of the `quantities`.
    """

    model: FlatModel
    quantities: Sequence[Quantity]
    inputs: Callable[[Floats], Floats]

    def at(self, values: Sequence[Floats]) -> Floats:
        """Line i has each feature's i-th value, or its last. No input reads two features."""
        lines = np.arange(max(map(len, values)))
        return self.inputs(np.column_stack([x.take(lines, mode="clip") for x in values]))

    def on_line(self, j: int) -> Amount | None:
        """Feature j, if its inputs are straight lines in it. Otherwise it is read case by case."""
        quantity = self.quantities[j]
        return quantity if isinstance(quantity, Amount) and j not in self.model.irregular else None

    def samples(self, j: int) -> Floats:
        """The value of each case, or two that fix the line and are no special codes."""
        if not (amount := self.on_line(j)):
            return self.quantities[j].cases.values
        feature = amount.feature
        reach = max(feature.high - feature.low, feature.step)
        return amount.origin + reach * np.array([-1, 1]) / np.pi

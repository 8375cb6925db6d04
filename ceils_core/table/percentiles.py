"""Where a value stands in its column, for the cost of Ustun, Spangher and Liu (2019)."""

from dataclasses import dataclass

import numpy as np

from ceils_core.table.columns import Feature
from ceils_core.types import Floats


@dataclass(frozen=True, eq=False)
class Percentiles:
    """The share of rows below a value, with half of those on it.

    It runs straight between the values that occur, and on past the ends at its mean slope, so that
    no move is free.
    """

    values: Floats
    shares: Floats
    slope: float

    @classmethod
    def of(cls, feature: Feature, cells: Floats) -> "Percentiles":
        inside = cells[(cells >= feature.low) & (cells <= feature.high)]
        values, counts = np.unique(inside if len(inside) else [feature.low], return_counts=True)
        shares = (counts.cumsum() - counts / 2) / counts.sum()
        return cls(values, shares, 1 / max(np.ptp(values), feature.step))

    def __call__(self, values: Floats) -> Floats:
        beyond = values - values.clip(self.values[0], self.values[-1])
        return np.interp(values, self.values, self.shares) + self.slope * beyond

"""How far a point lies from the nearest row of the data, in standard units."""

from collections.abc import Sequence

import numpy as np

from ceils_core.models.network import model_inputs
from ceils_core.table.columns import Feature
from ceils_core.types import Floats

LONELIEST = 0.99
NEVER_FAR = 0.5  # Where most rows have an exact twin, a small step off the grid is still near.
PROBES = 2000


class Neighbours:
    """A distance above `far` is more than 99% of the rows have to their own nearest neighbour."""

    def __init__(self, features: Sequence[Feature], data: Floats) -> None:
        from sklearn.neighbors import NearestNeighbors

        self.features, points = features, model_inputs(features, data)
        self.index = NearestNeighbors().fit(points)
        gaps = self.index.kneighbors(points[:PROBES], min(2, len(points)))[0][:, -1]
        self.far = max(float(np.quantile(gaps, LONELIEST)), NEVER_FAR)

    def distance(self, values: Floats) -> Floats:
        return self.index.kneighbors(model_inputs(self.features, values), 1)[0][:, 0]

"""Mechanisms as they might have been fitted on other samples of the same data."""

from dataclasses import dataclass, replace

import numpy as np

from ceils_core.models.mechanisms import Mechanism
from ceils_core.models.network import BLOCK, Network, model_inputs, softmax
from ceils_core.types import Floats, Indices

RIDGE = 1.0  # A prior worth one row, for units that are dead or say the same as others.
KNOTS = (0.2, 0.4, 0.6, 0.8)


@dataclass(frozen=True, eq=False)
class Refits:
    """Each adds to the network's output a weighted sum of `terms`.

    Those let a numeric parent's effect bend at its `knots`, since a line that fits well enough on
    average can be wrong for the very old or the very rich. `weights` go by resample, term, output.
    """

    mechanism: Mechanism
    network: Network
    numbers: Indices
    knots: Floats
    weights: Floats

    def terms(self, parent_values: Floats) -> tuple[Floats, Floats]:
        """The terms, and the network's own outputs."""
        parents = self.mechanism.parents
        hidden = self.network.hidden(model_inputs(parents, parent_values))
        spreads = np.array([parent.std for parent in parents])[self.numbers]
        bends = np.maximum(parent_values[:, self.numbers] - self.knots, 0) / spreads
        weights, bias = self.network.layers[-1]
        return np.column_stack([hidden, bends, np.ones(len(hidden))]), hidden @ weights + bias

    def predict(self, parent_values: Floats, resamples: Indices) -> Floats:
        """As `Mechanism.predict`, with each row answered by the refit named for it."""
        outputs = np.empty((len(parent_values), self.weights.shape[2]))
        for start in range(0, len(outputs), 2 * BLOCK):
            block = slice(start, start + 2 * BLOCK)
            terms, fitted = self.terms(parent_values[block])
            outputs[block] = fitted + (terms[:, None] @ self.weights[resamples[block]])[:, 0]
        return self.mechanism.in_own_units(outputs)


def refit(mechanism: Mechanism, parent_values: Floats, actual: Floats, counts: Floats) -> Refits:
    """One Newton step on the last layer for each resample, in which row i occurs `counts[:, i]`.

    That takes milliseconds and no TensorFlow, where training each network again takes minutes.
    """
    network, child = mechanism.function, mechanism.child
    assert isinstance(network, Network)
    numbers = np.flatnonzero([parent.kind != "unordered" for parent in mechanism.parents])
    knots = np.quantile(parent_values, KNOTS, axis=0)[:, numbers].ravel()
    refits = Refits(mechanism, network, np.tile(numbers, len(KNOTS)), knots, np.empty(0))
    terms, outputs = refits.terms(parent_values)
    if child.kind == "unordered":
        # Each level steps alone, and less far since the others move too. For two, that is exact.
        chances, count = softmax(outputs), len(child.levels)
        curvatures = chances * (1 - chances) * count / max(count - 1, 1)
        errors = (actual[:, None] == np.arange(count)) - chances
    else:
        curvatures = np.ones_like(outputs)
        errors = (actual[:, None] - child.mean) / child.std - outputs
    steps = [
        np.linalg.solve(
            (terms.T * curvature) @ terms + RIDGE * np.eye(terms.shape[1]),
            (counts @ (terms * error[:, None])).T,
        ).T
        for curvature, error in zip(curvatures.T, errors.T, strict=True)
    ]
    return replace(refits, weights=np.stack(steps, axis=2))

"""Mechanisms as they might have been fitted on other samples of the same data."""

from dataclasses import dataclass

import numpy as np

from ceils_core.models.mechanisms import Mechanism
from ceils_core.models.network import BLOCK, Network, model_inputs, softmax
from ceils_core.types import Floats, Indices

RIDGE = 1.0  # A prior worth one row, for units that are dead or say the same as others.


@dataclass(frozen=True, eq=False)
class Refits:
    """`last_layers` has the shape (resamples, inputs and bias, outputs)."""

    mechanism: Mechanism
    network: Network
    last_layers: Floats

    def predict(self, parent_values: Floats, resamples: Indices) -> Floats:
        """As `Mechanism.predict`, with each row answered by the refit named for it."""
        inputs = model_inputs(self.mechanism.parents, parent_values)
        outputs = np.empty((len(inputs), self.last_layers.shape[2]))
        for start in range(0, len(inputs), BLOCK):
            block = slice(start, start + BLOCK)
            layers, signals = self.last_layers[resamples[block]], self.network.hidden(inputs[block])
            outputs[block] = (signals[:, None] @ layers[:, :-1])[:, 0] + layers[:, -1]
        return self.mechanism.in_own_units(outputs)


def refit(mechanism: Mechanism, parent_values: Floats, actual: Floats, counts: Floats) -> Refits:
    """One Newton step on the last layer for each resample, in which row i occurs `counts[:, i]`.

    That takes milliseconds and no TensorFlow, where training each network again takes a minute.
    """
    network, child = mechanism.function, mechanism.child
    assert isinstance(network, Network)
    inputs = model_inputs(mechanism.parents, parent_values)
    signals, outputs = (
        np.column_stack([network.hidden(inputs), np.ones(len(inputs))]),
        network(inputs),
    )
    if child.kind == "unordered":
        # Each level is stepped alone, as the Poisson regression that the softmax is equivalent to.
        curvatures = softmax(outputs)
        errors = (actual[:, None] == np.arange(len(child.levels))) - curvatures
    else:
        curvatures = np.ones_like(outputs)
        errors = (actual[:, None] - child.mean) / child.std - outputs
    steps = [
        np.linalg.solve(
            (signals.T * curvature) @ signals + RIDGE * np.eye(signals.shape[1]),
            (counts @ (signals * error[:, None])).T,
        ).T
        for curvature, error in zip(curvatures.T, errors.T, strict=True)
    ]
    return Refits(mechanism, network, np.vstack(network.layers[-1]) + np.stack(steps, axis=2))

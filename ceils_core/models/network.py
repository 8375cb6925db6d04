"""Trained models as plain arrays, evaluated in NumPy and in float64."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.table.columns import Feature
from ceils_core.types import Floats

# Rows at a time: the hidden layers stay in cache, and BLAS starts no threads, which only spin here.
BLOCK = 240


@dataclass(frozen=True, eq=False)
class Network:
    """Weights and biases, with ReLU between layers. A single layer is a linear model."""

    layers: tuple[tuple[Floats, Floats], ...]

    def __call__(self, inputs: Floats) -> Floats:
        last_weights, last_bias = self.layers[-1]
        outputs = np.empty((len(inputs), len(last_bias)))
        for start in range(0, len(inputs), BLOCK):
            outputs[start : start + BLOCK] = (
                self.hidden(inputs[start : start + BLOCK]) @ last_weights
            )
        return outputs + last_bias

    def hidden(self, inputs: Floats) -> Floats:
        """What the last layer is given."""
        for weights, bias in self.layers[:-1]:
            inputs = inputs @ weights
            inputs += bias
            np.maximum(inputs, 0.0, out=inputs)
        return inputs


def model_inputs(features: Sequence[Feature], values: Floats) -> Floats:
    """Numbers and ranks in standard units, and unordered categories as one column a level."""
    widths = [1 if feature.has_direction else len(feature.levels) for feature in features]
    inputs = np.zeros((len(values), sum(widths)))
    start = 0
    for feature, width, column in zip(features, widths, values.T, strict=True):
        if feature.has_direction:
            inputs[:, start] = (column - feature.mean) / feature.std
        else:
            inputs[np.arange(len(values)), start + column.astype(np.intp)] = 1.0
        start += width
    return inputs


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities

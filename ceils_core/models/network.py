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
        if len(inputs) <= BLOCK:
            return self.hidden(inputs) @ last_weights + last_bias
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


class Standardiser:
    """Numbers and ranks in standard units, and unordered categories as one column a level."""

    def __init__(self, features: Sequence[Feature]) -> None:
        widths = np.array([1 if x.has_direction else len(x.levels) for x in features], dtype=int)
        self.sources, self.starts = np.arange(len(widths)).repeat(widths), widths.cumsum() - widths
        self.categories = np.flatnonzero([not feature.has_direction for feature in features])
        self.means = np.array([feature.mean for feature in features])
        self.spreads = np.array([x.std if x.has_direction else 1.0 for x in features])

    def __call__(self, values: Floats) -> Floats:
        standard = (values - self.means) / self.spreads
        if not len(self.categories):
            return standard
        inputs, lines = np.zeros((len(values), len(self.sources))), np.arange(len(values))[:, None]
        standard[:, self.categories] = 0
        inputs[:, self.starts] = standard
        inputs[lines, self.starts[self.categories] + values[:, self.categories].astype(np.intp)] = 1
        return inputs


def model_inputs(features: Sequence[Feature], values: Floats) -> Floats:
    return Standardiser(features)(values)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=1, keepdims=True)
    return probabilities

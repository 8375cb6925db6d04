"""Trained models as plain arrays, evaluated in NumPy and in float64."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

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
        floors, last_bias = self._folded
        outputs = np.empty((len(inputs), len(last_bias)))
        for start in range(0, len(inputs), BLOCK):
            signal = inputs[start : start + BLOCK]
            for (weights, _), floor in zip(self.layers, floors, strict=False):
                signal = signal @ weights
                np.maximum(signal, floor[: len(signal)], out=signal)
            outputs[start : start + BLOCK] = signal @ self.layers[-1][0]
        return outputs + last_bias

    @cached_property
    def _folded(self) -> tuple[list[Floats], Floats]:
        """max(x + bias, 0) is max(x, -bias) + bias, and that last bias can join the next layer's.

        Each floor is a whole block, since NumPy is several times as fast with equal shapes.
        """
        floors, carried = [], self.layers[0][1]
        for weights, bias in self.layers[1:]:
            floors.append(np.tile(-carried, (BLOCK, 1)))
            carried = carried @ weights + bias
        return floors, carried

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

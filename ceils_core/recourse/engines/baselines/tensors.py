"""The fitted networks as TensorFlow operations, for engines that need their exact gradients.

A batch of rows is a list with one tensor a feature: a column in standard units or, for an
unordered category, a column for each level.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ceils_core.models.decision import DecisionModel, TrainedModel
from ceils_core.models.network import Network
from ceils_core.models.training import tensorflow
from ceils_core.table.columns import Feature


def network_of(model: DecisionModel) -> Network | None:
    """If it was trained here as a network for a number or for two labels, and knows no codes."""
    if not isinstance(model, TrainedModel) or any(
        x.special or x.takes_blank for x in model.features
    ):
        return None
    trained = model.function
    return trained if isinstance(trained, Network) and len(trained.layers[-1][1]) <= 2 else None


def run_layers(layers: Sequence[tuple[Any, Any]], signal: Any) -> Any:
    tf = tensorflow()
    for depth, (weights, bias) in enumerate(layers):
        signal = tf.nn.relu(signal) if depth else signal
        signal = tf.matmul(signal, tf.cast(weights, tf.float32)) + tf.cast(bias, tf.float32)
    return signal


def run_network(network: Network, features: Sequence[Feature], parts: Sequence[Any]) -> Any:
    """As `network(model_inputs(features, values))`, in which two levels share one column."""
    inputs = [
        (part[:, -1:] * (len(feature.levels) - 1) - feature.mean) / feature.std
        if feature.kind == "unordered" and feature.has_direction
        else part
        for feature, part in zip(features, parts, strict=True)
    ]
    return run_layers(network.layers, tensorflow().concat(inputs, axis=1))


def hard_levels(weights: Any) -> Any:
    """One level a row, as the model will meet it, with the gradient of `weights`."""
    tf = tensorflow()
    chosen = tf.one_hot(tf.argmax(weights, axis=1), weights.shape[1])
    return weights + tf.stop_gradient(chosen - weights)


def standard(feature: Feature, values: Any) -> Any:
    return np.float32((values - feature.mean) / feature.std)

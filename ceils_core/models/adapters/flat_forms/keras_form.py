"""A Keras stack of dense layers, with ReLU between them."""

from typing import Any

import numpy as np
from scipy.special import expit

from ceils_core.models.adapters.flat_forms.parts import as_numbers, for_output, kind_in, unchanged
from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.flat import BlackBoxError, FlatModel
from ceils_core.models.network import Network


def keras_form(model: Any, count: int, output: Output) -> FlatModel:
    if (kind := kind_in("keras", model)) not in ("Sequential", "Functional"):
        raise BlackBoxError.of(model)
    # Arithmetic between a functional model's layers is among its operations, but is no layer.
    parts = model.layers if kind == "Sequential" else model.operations
    dense = [x for x in parts if kind_in("keras", x) not in ("InputLayer", "Dropout")]
    layers, activations = [], []
    for layer in dense:
        if kind_in("keras", layer) != "Dense":
            raise BlackBoxError.of(layer)
        bias = layer.bias.numpy().astype(float) if layer.use_bias else np.zeros(layer.units)
        layers.append((layer.kernel.numpy().astype(float), bias))
        activations.append(str(layer.get_config()["activation"]))
    *hidden, last = activations
    width = dense[-1].units
    endings = ("sigmoid", "linear") if width == 1 else ("softmax",)
    if unknown := [x for x in hidden if x != "relu"] + [last] * (last not in endings):
        raise BlackBoxError(f"its {unknown[0]} activation")
    flat = FlatModel(
        Network(tuple(layers)),
        lambda _, table: as_numbers(table),
        np.arange(count),
        mix=(-1.0, 1.0) if width == 2 else (1.0,),
        link=None if width > 2 else unchanged if last == "linear" else expit,
    )
    return for_output(flat, output)

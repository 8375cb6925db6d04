"""A Keras model, which takes one array or else a named input for each column."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.models.adapters.flat_forms.keras_form import keras_form
from ceils_core.models.adapters.flat_forms.parts import as_numbers
from ceils_core.models.adapters.imported_model import Output, probabilities
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.adapters.objects.live_model import LiveModel, live, per_label


def adapt(model: Any, feature_count: int) -> LiveModel:
    declared = getattr(model, "input", None)
    tensors = declared if isinstance(declared, dict) else None
    if isinstance(declared, list | tuple) and len(declared) > 1:
        tensors = {tensor.name: tensor for tensor in declared}

    def predict(table: pd.DataFrame) -> Any:
        given: Any
        if tensors is None:
            given = as_numbers(table)
        else:
            given = {name: _as_tensor(table[name], tensor) for name, tensor in tensors.items()}
            given = given if isinstance(declared, dict) else list(given.values())
        return np.asarray(model(given, training=False)).reshape(len(table), -1)

    try:
        width = int(np.prod(model.output_shape[1:]))
    except AttributeError:  # A subclassed model doesn't declare its shapes.
        width = predict(pd.DataFrame(np.zeros((1, feature_count)))).shape[1]
    outputs = probabilities("chances", range(max(2, width)))
    if width == 1:
        outputs.append(Output("prediction", source="prediction"))
    methods = {"chances": per_label(predict), "prediction": predict}
    if tensors:
        return live("a Keras model", list(tensors), outputs, methods)
    form = partial(keras_form, model, feature_count)
    return live("a Keras model", feature_count, outputs, methods, form=form)


def _as_tensor(cells: pd.Series, declared: Any) -> Any:
    import tensorflow as tf

    values = cast(cells, np.dtype(object if declared.dtype == "string" else declared.dtype))
    return tf.constant(values.reshape(-1, *[1] * (len(declared.shape) - 1)))

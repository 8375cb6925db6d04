"""A scikit-learn estimator or pipeline, or any object that has its methods."""

from functools import partial
from typing import Any

import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.estimator import class_outputs, encoded_inputs, input_names
from ceils_core.models.adapters.flat_forms.sklearn_form import sklearn_form
from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.adapters.objects.live_model import LiveModel, Method, live
from ceils_core.models.adapters.read import dump_estimator


def adapt(model: Any, feature_count: int, typed: Method | None) -> LiveModel:
    inputs = input_names(model) or feature_count
    outputs = estimator_outputs(model)
    count = inputs if isinstance(inputs, int) else len(inputs)

    def given(table: pd.DataFrame) -> Any:
        if isinstance(inputs, int):
            return table.to_numpy()
        return typed(table) if typed else table

    def call(method: str, table: pd.DataFrame) -> Any:
        return getattr(model, method)(given(table))

    methods = {x: partial(call, x) for x in ("predict", "predict_proba")}
    return live(
        f"a {type(model).__name__}",
        inputs,
        outputs,
        methods,
        export=partial(dump_estimator, model),
        categories=encoded_inputs(model),
        form=partial(sklearn_form, model, count, given),
    )


def estimator_outputs(model: Any) -> list[Output]:
    """A label may serve as a number too, such as a grade, unless there are only two."""
    try:
        outputs = class_outputs(model) if hasattr(model, "classes_") else []
    except InputError as error:
        raise InputError(f"The {type(model).__name__} cannot be used: {error}") from error
    # An object with no probabilities scores 0 or 1, so that either label can still be aimed at.
    outputs = [output for output in outputs if output.margin_of is None]
    is_binary = len(getattr(model, "classes_", ())) == 2
    return outputs if is_binary else [*outputs, Output("prediction", source="predict")]

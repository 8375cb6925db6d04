"""Fitted models that are passed as Python objects, with one file for each library.

Each file's `adapt` returns a `LiveModel`. No library is imported unless the model comes from it.
"""

from collections.abc import Sequence
from typing import Any

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.estimator import first_reader
from ceils_core.models.adapters.imported_model import ImportedModel
from ceils_core.models.adapters.objects import (
    catboost_model,
    keras_model,
    lightgbm_model,
    sklearn_model,
    statsmodels_model,
    xgboost_model,
)
from ceils_core.models.decision import MODELS

BY_LIBRARY = {
    "lightgbm": lightgbm_model.adapt,
    "xgboost": xgboost_model.adapt,
    "catboost": catboost_model.adapt,
    "statsmodels": statsmodels_model.adapt,
}
# These need their columns typed even when they are inside a search or a wrapper.
TYPING = {"lightgbm": lightgbm_model.typing_for, "xgboost": xgboost_model.typing_for}


def adapt(model: Any, features: Sequence[str]) -> ImportedModel | None:
    """None for a plain function. A model that knows nothing of its inputs gets the `features`."""
    if isinstance(model, ImportedModel):
        return model
    if library := _library(model):
        return BY_LIBRARY[library](model)
    if hasattr(model, "predict_on_batch"):
        return keras_model.adapt(model, len(features))
    if hasattr(model, "predict"):
        first = first_reader(model)
        typing_for = TYPING.get(_library(first))
        typed = typing_for(first) if typing_for and hasattr(first, "n_features_in_") else None
        return sklearn_model.adapt(model, len(features), typed)
    if callable(model):
        return None
    raise InputError(
        f"model must be one of {listing(MODELS)}, what read_model returns, a fitted model or a "
        f"function; got {type(model).__name__}."
    )


def _library(model: Any) -> str:
    libraries = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next((name for name in libraries if name in BY_LIBRARY), "")


def takes_blanks(model: Any) -> bool:
    """Whether it scores a blank rightly or else refuses it. Other code might give any score."""
    if isinstance(model, ImportedModel):
        return not model.is_converted
    libraries = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    return not libraries.isdisjoint({"sklearn", *BY_LIBRARY})

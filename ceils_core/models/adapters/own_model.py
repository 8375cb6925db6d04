"""A caller's own model: a scikit-learn estimator, a Keras model or a function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.decision import FLOAT32_TOLERANCE, FLOAT64_TOLERANCE, MODELS
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import check_columns, decode
from ceils_core.table.names import match
from ceils_core.types import Floats, Label

PROBE_ROWS = 64
Predict = Callable[[pd.DataFrame], Any]


class ModelFailedError(InputError):
    """The caller's model raised an error of its own."""


@dataclass(frozen=True, eq=False)
class OwnModel:
    features: tuple[Feature, ...]
    predict: Predict
    columns: tuple[str, ...]
    takes_fractions: tuple[bool, ...] = ()
    tolerance: float = FLOAT64_TOLERANCE
    input_tolerance: float = 0.0

    @property
    def other_columns(self) -> tuple[str, ...]:
        names = {feature.name for feature in self.features}
        return tuple(column for column in self.columns if column not in names)

    def score(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        return self.raw_scores(values, others).astype(np.float64)

    def raw_scores(self, values: Floats, others: pd.DataFrame | None) -> np.ndarray[Any, Any]:
        table = decode(self.features, values)
        if others is not None:
            table = pd.concat([table, others.reset_index(drop=True)], axis=1)
        scores = np.asarray(self.predict(table[list(self.columns)]))
        if scores.size != len(values) or scores.dtype.kind not in "biuf":
            raise InputError(
                f"The model must give one number a row; for {len(values)} rows it gave "
                f"{scores.dtype} values of shape {scores.shape}."
            )
        return scores.ravel()


def adopt_model(
    model: Any,
    features: tuple[Feature, ...],
    inputs: pd.DataFrame,
    values: Floats,
    labels: Sequence[Label] | None,
    desired: Label,
) -> OwnModel:
    """Wrap `model` and try it on some rows. `labels` are the outcome's, or None for a number."""
    predict = _predictor(model, labels, desired)
    rows = np.unique(np.linspace(0, len(values) - 1, PROBE_ROWS).astype(np.intp))
    values, inputs = values[rows], inputs.iloc[rows]

    def trial(columns: Sequence[str]) -> tuple[OwnModel, pd.DataFrame | None, Any]:
        own = OwnModel(features, predict, tuple(columns))
        others = inputs[list(own.other_columns)] if own.other_columns else None
        try:
            return own, others, own.raw_scores(values, others)
        except InputError:
            raise
        except Exception as error:
            raise ModelFailedError(
                f"The model failed on the columns {listing(columns)}: "
                f"{type(error).__name__}: {error}"
            ) from error

    if (named := getattr(model, "feature_names_in_", None)) is not None:
        check_columns(inputs, list(named))
    else:
        named = _columns_needed(trial, [feature.name for feature in features], list(inputs))
    own, others, scores = trial(named)
    if labels is not None and ((scores < 0) | (scores > 1)).any():
        raise InputError(
            f"The model gave scores from {scores.min():g} to {scores.max():g}, which are not "
            "probabilities. For a model that gives points, use desired=ceils.AtLeast(...)."
        )
    fractions = tuple(_takes_fractions(own, values, others, j) for j in range(len(features)))
    tolerance = FLOAT32_TOLERANCE if scores.dtype == np.float32 else FLOAT64_TOLERANCE
    off_by = FLOAT32_TOLERANCE * (getattr(model, "is_converted", False) is True)
    return replace(own, takes_fractions=fractions, tolerance=tolerance, input_tolerance=off_by)


def _columns_needed(
    trial: Callable[[Sequence[str]], object], features: list[str], columns: list[str]
) -> list[str]:
    """For a model that doesn't name its inputs: the features, and whatever it fails without."""

    def works(names: list[str]) -> bool:
        try:
            trial(names)
        except ModelFailedError:
            return False
        return True

    if works(features) or not works(columns):
        return features
    return [c for c in columns if c in features or not works([x for x in columns if x != c])]


def _predictor(model: Any, labels: Sequence[Label] | None, desired: Label) -> Predict:
    if hasattr(model, "predict_on_batch"):
        return _keras_predictor(model, labels, desired)
    if hasattr(model, "predict"):
        return _estimator_predictor(model, labels is not None, desired)
    if callable(model):
        function: Predict = model
        return function
    raise InputError(
        f"model must be one of {listing(MODELS)}, a fitted scikit-learn estimator, a Keras model "
        f"or a function; got {type(model).__name__}."
    )


def _estimator_predictor(model: Any, is_label: bool, desired: Label) -> Predict:
    def given(table: pd.DataFrame) -> Any:
        return table if hasattr(model, "feature_names_in_") else table.to_numpy()

    if not is_label and len(getattr(model, "classes_", ())) == 2:
        raise InputError(
            f"The {type(model).__name__} predicts one of two labels, not a number. Give the label "
            "as desired, and the probability that it needs as threshold."
        )
    if not is_label:
        return lambda table: model.predict(given(table))
    if not hasattr(model, "classes_"):
        raise InputError(
            f"The {type(model).__name__} has no classes to choose {quote(desired)} from. Fit it "
            "first or, if it predicts a number, use desired=ceils.AtLeast(...)."
        )
    classes = np.asarray(model.classes_).tolist()
    label = match(desired, classes, "The desired label", "the model's classes")
    if hasattr(model, "predict_proba"):
        return lambda table: model.predict_proba(given(table))[:, classes.index(label)]
    return lambda table: model.predict(given(table)) == label


def _keras_predictor(model: Any, labels: Sequence[Label] | None, desired: Label) -> Predict:
    """Outputs follow the sorted labels; a single output is the second label's probability."""

    def predict(table: pd.DataFrame) -> Any:
        outputs = np.asarray(model(table.to_numpy(dtype=float), training=False))
        outputs = outputs.reshape(len(table), -1)
        if labels is None:
            return outputs
        if outputs.shape[1] == 1 and len(labels) == 2:
            outputs = np.hstack([1 - outputs, outputs])
        if outputs.shape[1] != len(labels):
            raise InputError(
                f"The Keras model has {outputs.shape[1]} outputs, but the outcome has "
                f"{len(labels)} labels. Pass a function that gives the one score instead."
            )
        return outputs[:, list(labels).index(desired)]

    return predict


def _takes_fractions(own: OwnModel, values: Floats, others: pd.DataFrame | None, j: int) -> bool:
    """False if a tiny nudge either way upsets the model, as it does a lookup of whole numbers."""
    feature = own.features[j]
    if feature.is_category:
        return False
    nudge = np.eye(len(own.features))[j] * feature.step * 1e-4
    try:
        below, at, above = (own.score(values + side * nudge, others) for side in (-1, 0, 1))
    except Exception:
        return False
    scored = np.isfinite(at)
    jump = np.minimum(np.abs(below - at), np.abs(above - at))[scored]
    return bool((jump <= 1e-3 * np.ptp(at[scored]) + 1e-6).all()) if scored.any() else False

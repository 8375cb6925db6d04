"""A scikit-learn model saved with skops."""

from dataclasses import dataclass
from typing import Any
from zipfile import ZipFile

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.casting import plain
from ceils_core.models.adapters.model_file import (
    MAX_INPUTS,
    Array,
    ModelFile,
    Output,
    as_matrix,
    decision_for,
    numbered_inputs,
    predictions,
    probability_of,
    score_of,
)
from ceils_core.models.adapters.skops_archive import load_archive
from ceils_core.models.adapters.skops_checks import check_estimator, parts_of
from ceils_core.types import Label


@dataclass(frozen=True)
class Reading:
    """Where one output's numbers lie in what a method returns."""

    method: str
    column: int = 0
    width: int = 1
    chosen: Label = None  # The class to compare the predicted one with.


@dataclass(frozen=True, eq=False, repr=False)
class SkopsFile(ModelFile):
    estimator: Any
    readings: dict[str, Reading]
    openmp: Any

    def _scores(self, table: pd.DataFrame, output: str) -> Array:
        reading = self.readings[output]
        given = pd.DataFrame({name: plain(table[name]) for name in self.inputs})
        # Starting threads costs more than they save on the batches of a search.
        with self.openmp.limit(limits=1):
            result = getattr(self.estimator, reading.method)(
                given if self.named else _unnamed(given)
            )
        values = as_matrix(result, len(table), reading.width)[:, reading.column]
        return values if reading.chosen is None else values == reading.chosen


def open_skops(archive: ZipFile, content: bytes, name: str) -> SkopsFile:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    estimator, notes = load_archive(archive)
    check_estimator(estimator)
    is_classifier = _is_classifier(estimator)
    _run_quietly_on_one_thread(estimator)
    names = getattr(estimator, "feature_names_in_", None)
    labels = _labels(estimator) if is_classifier else []
    readings = _class_readings(estimator, labels) if is_classifier else _number_readings(estimator)
    return SkopsFile(
        name=name,
        content=content,
        inputs=_numbered(estimator) if names is None else tuple(map(str, names)),
        named=names is not None,
        outputs=tuple(readings),
        labels=tuple(labels),
        notes=notes,
        estimator=estimator,
        readings={output.name: reading for output, reading in readings.items()},
        openmp=ThreadpoolController().select(user_api="openmp"),
    )


def _is_classifier(estimator: Any) -> bool:
    """False for a regressor. Anything else is refused."""
    from sklearn.base import BaseEstimator, is_classifier, is_regressor
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    kind = type(estimator).__name__
    if not isinstance(estimator, BaseEstimator) or not (
        is_classifier(estimator) or is_regressor(estimator)
    ):
        raise InputError(f"it holds a {kind} that is neither a classifier nor a regressor.")
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"its {kind} is not fitted. Fit it, then save it again.") from None
    return is_classifier(estimator)


def _run_quietly_on_one_thread(estimator: Any) -> None:
    for part in parts_of(estimator):
        state = getattr(part, "__dict__", {})
        state.update(
            {name: calm for name, calm in (("n_jobs", 1), ("verbose", 0)) if name in state}
        )


def _numbered(estimator: Any) -> tuple[str, ...]:
    if not hasattr(estimator, "n_features_in_"):
        raise InputError("it doesn't record its inputs. Fit it on a DataFrame and save it again.")
    return numbered_inputs(estimator.n_features_in_)


def _unnamed(table: pd.DataFrame) -> Array:
    is_numeric = all(dtype.kind in "biuf" for dtype in table.dtypes)
    return table.to_numpy(dtype=float if is_numeric else object)


def _labels(classifier: Any) -> list[Label]:
    if any(np.ndim(label) for label in classifier.classes_):
        raise InputError("it predicts several outcomes at once. Save a model of one outcome.")
    return [c.item() if isinstance(c, np.generic) else c for c in classifier.classes_]


def _class_readings(classifier: Any, labels: list[Label]) -> dict[Output, Reading]:
    if hasattr(classifier, "predict_proba"):
        return {
            probability_of(label): Reading("predict_proba", j, len(labels))
            for j, label in enumerate(labels)
        }
    readings = {decision_for(label): Reading("predict", chosen=label) for label in labels}
    if len(labels) == 2 and hasattr(classifier, "decision_function"):
        return {score_of(labels[1]): Reading("decision_function")} | readings
    return readings


def _number_readings(regressor: Any) -> dict[Output, Reading]:
    width = min(_outcome_count(regressor), MAX_INPUTS)
    return {output: Reading("predict", j, width) for j, output in enumerate(predictions(width))}


def _outcome_count(regressor: Any) -> int:
    if hasattr(regressor, "steps"):
        return _outcome_count(regressor.steps[-1][1])
    for wrapped in ("best_estimator_", "regressor_"):
        if hasattr(regressor, wrapped):
            return _outcome_count(getattr(regressor, wrapped))
    if type(regressor).__name__ in ("MultiOutputRegressor", "RegressorChain"):
        return len(regressor.estimators_)
    if np.ndim(getattr(regressor, "coef_", ())) == 2:
        return len(regressor.coef_)
    return int(getattr(regressor, "n_outputs_", 1))

"""A scikit-learn model saved with skops."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.estimator import (
    class_labels,
    class_outputs,
    encoded_inputs,
    input_names,
)
from ceils_core.models.adapters.flat_forms.sklearn_form import sklearn_form
from ceils_core.models.adapters.imported_model import (
    MAX_INPUTS,
    ImportedModel,
    Output,
    numbered_inputs,
    predictions,
)
from ceils_core.models.adapters.inputs import as_numpy
from ceils_core.models.adapters.safety.sklearn_objects import parts_of
from ceils_core.models.adapters.safety.skops_archive import load_estimator
from ceils_core.models.flat import FlatModel


@dataclass(frozen=True, eq=False, repr=False)
class SkopsFile(ImportedModel):
    estimator: Any
    openmp: Any

    def __reduce__(self) -> tuple[Any, ...]:
        """`openmp` points into this process's libraries, so a worker opens the file itself."""
        return open_skops, (self.content, self.name)

    def flat(self, output: Output) -> FlatModel:
        return sklearn_form(self.estimator, len(self.inputs), self._given, output)

    def _given(self, table: pd.DataFrame) -> Any:
        given = pd.DataFrame({name: as_numpy(table[name]) for name in self.inputs})
        if self.named:
            return given
        is_numeric = all(dtype.kind in "biuf" for dtype in given.dtypes)
        return given.to_numpy(dtype=float if is_numeric else object)

    def _run(self, table: pd.DataFrame, source: str) -> Any:
        # Starting threads costs more than they save on the batches of a search.
        with self.openmp.limit(limits=1):
            return getattr(self.estimator, source)(self._given(table))


def open_skops(content: bytes, name: str) -> SkopsFile:
    import sklearn
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    estimator, other_versions = load_estimator(content)
    if _is_classifier(estimator):
        labels, outputs = class_labels(estimator), class_outputs(estimator)
    else:
        labels, outputs = [], predictions("predict", min(_outcome_count(estimator), MAX_INPUTS))
    _run_quietly_on_one_thread(estimator)
    if (names := input_names(estimator)) is None:
        raise InputError("it doesn't record its inputs. Fit it on a DataFrame and save it again.")
    return SkopsFile(
        name=name,
        content=content,
        inputs=numbered_inputs(names) if isinstance(names, int) else names,
        named=not isinstance(names, int),
        outputs=tuple(outputs),
        labels=tuple(labels),
        notes=tuple(
            f"The model was saved with scikit-learn {version} and runs here with "
            f"{sklearn.__version__}, so its scores may differ."
            for version in sorted(other_versions)
        ),
        categories=encoded_inputs(estimator),
        estimator=estimator,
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
        state.update({x: value for x, value in (("n_jobs", 1), ("verbose", 0)) if x in state})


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

"""A caller's scikit-learn estimator as a structural equation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.table.columns import Feature
from ceils_core.types import Floats


def is_estimator(choice: object) -> bool:
    return all(hasattr(choice, name) for name in ("fit", "predict", "get_params"))


@dataclass(frozen=True, eq=False)
class EstimatorEquation:
    """A fitted copy of the estimator. It gives what `Mechanism.predict` does."""

    estimator: Any
    child: Feature
    parents: tuple[Feature, ...]

    def __call__(self, parent_values: Floats) -> Floats:
        inputs = _inputs(self.parents, parent_values)
        if self.child.kind != "unordered":
            return np.asarray(self.estimator.predict(inputs), dtype=float).ravel()
        chances = np.zeros((len(inputs), len(self.child.levels)))
        chances[:, self.estimator.classes_] = self.estimator.predict_proba(inputs)
        return chances


def fit_estimator(
    estimator: Any,
    child: Feature,
    parents: tuple[Feature, ...],
    parent_values: Floats,
    actual: Floats,
    seed: int,
) -> EstimatorEquation:
    """The caller's estimator is left as it is. Any seed that it leaves open is set to ours."""
    from sklearn.base import clone, is_classifier

    what = f"The {type(estimator).__name__} given for {quote(child.name)}"
    if child.kind == "unordered" and not hasattr(estimator, "predict_proba"):
        raise InputError(f"{what} must be a classifier with predict_proba, as that is a category.")
    if child.kind != "unordered" and is_classifier(estimator):
        raise InputError(f"{what} must be a regressor, as that is a number or a rank.")
    try:
        copy = clone(estimator)
        unseeded = [
            x for x, y in copy.get_params().items() if x.endswith("random_state") and y is None
        ]
        copy.set_params(**dict.fromkeys(unseeded, seed % 2**32))
        answers = actual.astype(np.intp) if child.kind == "unordered" else actual
        copy.fit(_inputs(parents, parent_values), answers)
    except Exception as error:  # Each estimator has its own way of refusing.
        raise InputError(f"{what} could not be fitted: {type(error).__name__}: {error}") from error
    return EstimatorEquation(copy, child, parents)


def _inputs(parents: tuple[Feature, ...], values: Floats) -> pd.DataFrame:
    """Numbers and ranks under their own names, and a 0/1 column for each of a category's levels."""
    columns = {}
    for parent, column in zip(parents, values.T, strict=True):
        if parent.has_direction:
            columns[str(parent.name)] = column
        else:
            levels = enumerate(parent.levels)
            columns |= {f"{parent.name}={x}": 1.0 * (column == code) for code, x in levels}
    return pd.DataFrame(columns)

"""A scikit-learn model. Its own steps prepare the inputs, so those round just as they do for it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import expit

from ceils_core.models.adapters.estimator import THRESHOLD_WRAPPERS, class_outputs
from ceils_core.models.adapters.flat_forms import sklearn_trees
from ceils_core.models.adapters.flat_forms.parts import (
    Link,
    for_first_label,
    for_output,
    kind_in,
    line,
    unchanged,
)
from ceils_core.models.adapters.flat_forms.sklearn_steps import Lineage, coded, is_skipped, traced
from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.flat import BlackBoxError, FlatModel
from ceils_core.models.forest import Forest
from ceils_core.models.network import Network
from ceils_core.types import Floats

LINES = (
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV"),
    *("BayesianRidge", "HuberRegressor", "QuantileRegressor", "SGDRegressor", "LinearSVR"),
    *("LogisticRegression", "LogisticRegressionCV", "LinearDiscriminantAnalysis", "LinearSVC"),
    *("RidgeClassifier", "RidgeClassifierCV", "SGDClassifier", "Perceptron"),
)
TREES = {
    **dict.fromkeys(("DecisionTree", "ExtraTree"), sklearn_trees.averaged),
    **dict.fromkeys(("RandomForest", "ExtraTrees"), sklearn_trees.averaged),
    "GradientBoosting": sklearn_trees.boosted,
    "HistGradientBoosting": sklearn_trees.histogram_boosted,
}
SEARCHES = ("GridSearchCV", "RandomizedSearchCV", "HalvingGridSearchCV", "HalvingRandomSearchCV")


def sklearn_form(
    model: Any, count: int, given: Callable[[pd.DataFrame], Any], output: Output
) -> FlatModel:
    """`given` turns a table of its `count` inputs into what the model is called with."""
    *steps, last = _chain(model)
    columns = [Lineage(k) for k in range(count)]
    for step in steps:
        columns = traced(step, columns)
    function, link = _function(last)
    calls = [given, *(step.transform for step in steps)]
    is_single = isinstance(function, Forest)
    if kind_in("sklearn", last).startswith("HistGradientBoosting"):
        calls, is_single = [*calls, partial(last._preprocess_X, reset=False)], False
        if (is_level := last.is_categorical_) is not None:
            order = np.argsort(~is_level, kind="stable")
            columns = [coded(columns[k]) if is_level[k] else columns[k] for k in order]

    def inputs(_: Floats, table: Any) -> Floats:
        for call in calls:
            table = call(table)
        cells = table.toarray() if issparse(table) else table
        return np.asarray(cells, dtype=np.float32 if is_single else float).astype(float)

    sources = np.array([x.source for x in columns], dtype=np.intp)
    irregular = frozenset(x.source for x in columns if not x.is_line)
    return _scoring(FlatModel(function, inputs, sources, irregular, link=link), model, output)


def _chain(model: Any) -> list[Any]:
    """The steps that a row passes through, and then the estimator."""
    kind = kind_in("sklearn", model)
    if kind == "Pipeline":
        return [x for _, step in model.steps if not is_skipped(step) for x in _chain(step)]
    if kind in (*THRESHOLD_WRAPPERS, "FrozenEstimator"):
        is_refitted = kind != "FrozenEstimator" and hasattr(model, "estimator_")
        return _chain(model.estimator_ if is_refitted else model.estimator)
    return _chain(model.best_estimator_) if kind in SEARCHES else [model]


def _function(model: Any) -> tuple[Network | Forest, Link]:
    """The link gives a regressor's prediction, or the probability of the second of two labels."""
    kind = kind_in("sklearn", model)
    link = expit if hasattr(model, "classes_") else unchanged
    if kind in LINES and getattr(model, "loss", "") != "modified_huber":
        weights = model.coef_.toarray() if issparse(model.coef_) else model.coef_
        return line(weights, model.intercept_), link
    if kind in ("MLPClassifier", "MLPRegressor"):
        if model.activation != "relu":
            raise BlackBoxError(f"its {model.activation} activation")
        layers = zip(model.coefs_, model.intercepts_, strict=True)
        network = Network(tuple((x.astype(float), y.astype(float)) for x, y in layers))
        return network, np.exp if model.out_activation_ == "exp" else link
    if read := TREES.get(kind.removesuffix("Classifier").removesuffix("Regressor")):
        return read(model)
    raise BlackBoxError.of(model)


def _scoring(flat: FlatModel, model: Any, output: Output) -> FlatModel:
    labels = list(getattr(model, "classes_", ()))
    if len(labels) > 2:
        if output.label is None:
            raise BlackBoxError("its labels being taken as numbers")
        return replace(flat, link=None)
    if output.margin_of is not None:
        return replace(flat, link=unchanged)
    if output.is_decision:
        cutoff = class_outputs(model)[0].threshold or 0.0
        flat = replace(flat, link=lambda x: 1.0 * (x > cutoff))
        return flat if output.label == labels[1] else for_first_label(flat)
    if not labels and output.width > 1:
        raise BlackBoxError("its several outcomes")
    return for_output(flat, output)

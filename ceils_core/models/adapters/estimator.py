"""What a fitted scikit-learn estimator takes and gives, whether it came in a file or not."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ceils_core.errors import InputError
from ceils_core.models.adapters.imported_model import Output, decisions, margin, probabilities
from ceils_core.types import Label

# scikit-learn's thresholds are reached, where ours are exceeded.
HAIR = 1e-12
THRESHOLD_WRAPPERS = ("FixedThresholdClassifier", "TunedThresholdClassifierCV")


def input_names(estimator: Any) -> tuple[str, ...] | int | None:
    """Their names or their count. A pipeline asks only its first step, which may not know."""
    for part in _in_order_of_use(estimator):
        if (names := getattr(part, "feature_names_in_", None)) is not None:
            names = tuple(map(str, names))
            # LightGBM makes these up for an array.
            is_made_up = names == tuple(f"Column_{j}" for j in range(len(names)))
            return len(names) if is_made_up else names
        if (count := getattr(part, "n_features_in_", None)) is not None:
            return int(count)
    return None


def first_reader(estimator: Any) -> Any:
    """The fitted part that gets the rows as they are given."""
    kind = type(estimator).__name__
    if kind == "CalibratedClassifierCV":
        inner = [x.estimator for x in getattr(estimator, "calibrated_classifiers_", ())]
    elif kind in THRESHOLD_WRAPPERS and hasattr(estimator, "estimator_"):
        inner = [estimator.estimator_]
    else:
        inner = _inner(estimator)
    return first_reader(inner[0]) if inner else estimator


def encoded_inputs(estimator: Any) -> frozenset[str]:
    """The columns that go straight to an encoder of categories."""
    first = first_reader(estimator)
    if hasattr(first, "categories_"):
        return frozenset(getattr(first, "feature_names_in_", ()))
    parts = [part for _, part, _ in getattr(first, "transformers_", ())]
    return frozenset().union(*map(encoded_inputs, parts))


def class_labels(classifier: Any) -> list[Label]:
    if any(np.ndim(label) for label in classifier.classes_):
        raise InputError("it predicts several outcomes at once. Save a model of one outcome.")
    return [x.item() if isinstance(x, np.generic) else x for x in classifier.classes_]


def class_outputs(classifier: Any) -> list[Output]:
    """The outputs by which it decides, each with the threshold that its `predict` uses."""
    labels, last = class_labels(classifier), _deciding_part(classifier)
    method, positive, cutoff = _own_threshold(last, labels)
    if method == "predict_proba":
        outputs = probabilities(method, labels)
        if cutoff is None:
            return outputs
        thresholds = {True: cutoff - HAIR, False: 1 - cutoff + HAIR}
        return [replace(x, threshold=thresholds[bool(x.label == positive)]) for x in outputs]
    outputs = decisions("predict", labels)
    if len(labels) == 2 and hasattr(classifier, "decision_function"):
        # For the first label, scikit-learn puts the threshold on the score's negative.
        turned = cutoff and (cutoff - HAIR if positive == labels[1] else HAIR - cutoff)
        outputs.insert(0, replace(margin("decision_function", labels[1]), threshold=turned))
    return outputs + probabilities("predict_proba", labels) * hasattr(classifier, "predict_proba")


def _own_threshold(part: Any, labels: list[Label]) -> tuple[str, Label, float | None]:
    """The method that decides and, for a threshold wrapper, its positive label and threshold."""
    kinds = {kind.__name__ for kind in type(part).__mro__}
    method = "predict_proba" if hasattr(part, "predict_proba") else "decision_function"
    if "TunedThresholdClassifierCV" in kinds:
        positive, cutoff = part._curve_scorer._get_pos_label(), part.best_threshold_
    elif "FixedThresholdClassifier" in kinds:
        positive, cutoff = part.pos_label, part.threshold
    else:
        return method, None, None
    method = method if part.response_method == "auto" else part.response_method
    if cutoff == "auto":
        cutoff = 0.5 if method == "predict_proba" else 0.0
    return method, labels[1] if positive is None else positive, float(cutoff)


def _inner(estimator: Any) -> list[Any]:
    """The estimators to which a pipeline or a wrapper passes its rows, in order."""
    if type(estimator).__name__ == "FrozenEstimator":
        return [estimator.estimator]
    if isinstance(steps := getattr(estimator, "steps", None), list):
        return [step for _, step in steps if step is not None and not isinstance(step, str)]
    return [estimator.best_estimator_] if hasattr(estimator, "best_estimator_") else []


def _in_order_of_use(estimator: Any) -> Iterator[Any]:
    yield estimator
    for part in _inner(estimator):
        yield from _in_order_of_use(part)


def _deciding_part(estimator: Any) -> Any:
    inner = _inner(estimator)
    return _deciding_part(inner[-1]) if inner else estimator

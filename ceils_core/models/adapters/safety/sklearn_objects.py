"""Checks on what trusted types hold. skops looks only at the types themselves.

scikit-learn follows a tree's indices without bounds checks, so a wrong one would crash the process
or never end.
"""

from collections.abc import Iterator
from functools import partial
from inspect import isfunction
from typing import Any

import numpy as np

from ceils_core.errors import InputError
from ceils_core.models.adapters.imported_model import Array

BITSET_WORDS = 8
LEAF = -1


def parts_of(model: Any) -> list[Any]:
    """Every object in a model, each after the objects that it holds."""
    parts: list[Any] = []
    seen: dict[int, Any] = {}  # Holding the objects keeps their ids from being reused.

    def visit(part: Any) -> None:
        if not isinstance(part, str | int | float | type) and id(part) not in seen:
            seen[id(part)] = part
            for child in _children(part):
                visit(child)
            parts.append(part)

    visit(model)
    return parts


def check_estimator(model: Any) -> None:
    from scipy.sparse import issparse
    from sklearn import ensemble

    boosting = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
    for part in parts_of(model):
        state = getattr(part, "__dict__", {})
        if any(isfunction(getattr(type(part), str(name), None)) for name in state):
            raise InputError(f"its {type(part).__name__} replaces one of its own methods.")
        if "analyzer" in state and state.get("input") != "content":
            raise InputError(f"its {type(part).__name__} reads files, which is not allowed.")
        if issparse(part) and hasattr(part, "check_format"):
            part.check_format(full_check=True)
        if "tree_" in state:
            _check_tree(part)
        if "_predictors" in state:
            _check_histogram_boosting(part)
        if isinstance(part, boosting) and "estimators_" in state:
            _check_boosting(part)


def _children(part: Any) -> Iterator[Any]:
    if isinstance(part, dict):
        yield from part.values()
    elif isinstance(part, list | tuple | set):
        yield from part
    elif isinstance(part, np.ndarray) and part.dtype.kind == "O":
        yield from part.flat
    elif isinstance(part, partial):
        yield from (part.func, part.args, part.keywords)
    yield from getattr(part, "__dict__", {}).values()


def _check_tree(estimator: Any) -> None:
    from sklearn.tree._tree import Tree

    tree = estimator.tree_
    _require(isinstance(tree, Tree) and 0 < tree.node_count == tree.capacity)
    _require(tree.n_outputs > 0 and tree.max_n_classes > 0)
    _require(tree.n_features == estimator.n_features_in_)
    splits = tree.children_left != LEAF
    _check_splits(splits, tree.children_left, tree.children_right, tree.feature, tree.n_features)


def _check_boosting(model: Any) -> None:
    """Only the first tree checks the table's width, and nothing checks the number of classes."""
    from sklearn.tree import DecisionTreeRegressor

    width = model.n_features_in_
    for estimator in model.estimators_.flat:
        _require(isinstance(estimator, DecisionTreeRegressor))
        _require(estimator.tree_.n_features == width)
    start = model._raw_predict_init(np.zeros((1, width), dtype=np.float32))
    _require(start.shape == (1, model.estimators_.shape[1]))


def _check_histogram_boosting(model: Any) -> None:
    width, bins = model.n_features_in_, model._bin_mapper
    is_category = np.asarray(bins.is_categorical_, dtype=bool)
    _require(is_category.shape == (width,))
    for j in np.flatnonzero(is_category):
        _require(_within(np.asarray(bins.bin_thresholds_[j]), 32 * BITSET_WORDS))
    for trees in model._predictors:
        for tree in trees:
            nodes, bitsets = tree.nodes, tree.raw_left_cat_bitsets
            _require(nodes.ndim == 1 and len(nodes) > 0)
            splits = nodes["is_leaf"] == 0
            _check_splits(splits, nodes["left"], nodes["right"], nodes["feature_idx"], width)
            on_levels = nodes[splits & (nodes["is_categorical"] != 0)]
            _require(is_category[on_levels["feature_idx"]].all())
            _require(_within(on_levels["bitset_idx"], len(bitsets)))
            _require(bitsets.shape[1:] == (BITSET_WORDS,))


def _check_splits(splits: Array, left: Array, right: Array, feature: Array, width: int) -> None:
    places = np.flatnonzero(splits)
    for children in (left[places], right[places]):
        # Children come after their parents, so no path goes round in a circle.
        _require((children > places).all() and _within(children, len(splits)))
    _require(_within(feature[places], width))


def _within(indices: Array, size: int) -> bool:
    return bool(((indices >= 0) & (indices < size)).all())


def _require(holds: Any) -> None:
    if not holds:
        raise InputError("one of its trees is damaged. Save the model again.")

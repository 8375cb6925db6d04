"""scikit-learn's tree ensembles as forests, each with the link from its sum to its score."""

from typing import Any

import numpy as np

from ceils_core.models.adapters.flat_forms.parts import Link
from ceils_core.models.flat import BlackBoxError
from ceils_core.models.forest import Forest, join_trees
from ceils_core.models.nodes import LEAF, Nodes
from ceils_core.types import Floats


def averaged(model: Any) -> tuple[Forest, Link]:
    """One tree, or a random or extra forest. With three or more labels, each has every tree."""
    members, labels = getattr(model, "estimators_", [model]), len(getattr(model, "classes_", ()))
    columns = range(labels) if labels > 2 else [labels // 2]
    trees = [_nodes(x.tree_, x.tree_.value[:, 0, k]) for x in members for k in columns]
    forest = _taking_turns(trees, np.zeros(len(columns)), model)
    leaves = forest.nodes.values[forest.nodes.columns == LEAF]
    if (leaves % 1 == 0).all():
        # Whole votes often tie. Rounding sets a tie apart from a win by more than a solver's dust.
        return forest, lambda x: np.rint(x) / len(members)
    return forest, lambda x: x / len(members)


def boosted(model: Any) -> tuple[Forest, Link]:
    if model.init not in (None, "zero"):
        raise BlackBoxError.of(model.init)
    trees = [x.tree_ for x in model.estimators_.ravel()]
    nodes = [_nodes(x, model.learning_rate * x.value[:, 0, 0]) for x in trees]
    base = model._raw_predict_init(np.zeros((1, model.n_features_in_), dtype=np.float32))[0]
    return _taking_turns(nodes, base, model), model._loss.link.inverse


def histogram_boosted(model: Any) -> tuple[Forest, Link]:
    """It reads what its `_preprocess_X` gives."""
    trees = [_histogram_nodes(tree) for stage in model._predictors for tree in stage]
    return _taking_turns(trees, model._baseline_prediction.ravel(), model), model._loss.link.inverse


def _taking_turns(trees: list[Nodes], base: Floats, model: Any) -> Forest:
    groups = np.arange(len(trees)) % len(base)
    return join_trees(trees, groups, base.astype(float), model.n_features_in_)


def _nodes(tree: Any, values: Floats) -> Nodes:
    """Its thresholds are meant for inputs that have been rounded to float32."""
    return Nodes(
        columns=np.where(tree.children_left < 0, LEAF, tree.feature),
        thresholds=tree.threshold,
        left=tree.children_left,
        right=tree.children_right,
        blank_left=tree.missing_go_to_left.astype(bool),
        zero_is_blank=np.zeros(tree.node_count, dtype=bool),
        values=values,
        codes=np.empty((0, 2), dtype=np.intp),
    )


def _histogram_nodes(tree: Any) -> Nodes:
    nodes, is_leaf = tree.nodes, tree.nodes["is_leaf"].astype(bool)
    on_levels = nodes["is_categorical"].astype(bool) & ~is_leaf
    words = tree.raw_left_cat_bitsets[nodes["bitset_idx"][on_levels]]
    split, word, bit = np.nonzero(words[:, :, None] >> np.arange(32) & 1)
    return Nodes(
        columns=np.where(is_leaf, LEAF, nodes["feature_idx"]).astype(np.intp),
        thresholds=np.where(on_levels, np.nan, nodes["num_threshold"]),
        left=nodes["left"].astype(np.intp),
        right=nodes["right"].astype(np.intp),
        blank_left=nodes["missing_go_to_left"].astype(bool),
        zero_is_blank=np.zeros(len(nodes), dtype=bool),
        values=nodes["value"],
        codes=np.column_stack([np.flatnonzero(on_levels)[split], 32 * word + bit]),
    )

"""Boosted trees as plain arrays, evaluated in NumPy."""

from dataclasses import dataclass

import numpy as np

from ceils_core.models.examples import Examples
from ceils_core.types import Floats, Indices

TREES, DEPTH = 60, 4
BLOCK = 512
ALWAYS_LEFT = np.finfo(float).max


@dataclass(frozen=True, eq=False)
class Trees:
    """Full binary trees, one a line, in which split i leads to 2i + 1 or, if above, to 2i + 2."""

    columns: Indices
    thresholds: Floats
    leaves: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """The sum of the trees' leaves: a number, or the log-odds of the second level."""
        count, splits = self.columns.shape
        roots, totals = np.arange(count) * splits, np.empty(len(inputs))
        for start in range(0, len(inputs), BLOCK):
            block = inputs[start : start + BLOCK]
            lines = np.arange(len(block))[:, None] * block.shape[1]
            node = np.zeros((len(block), count), dtype=np.intp)
            for _ in range(splits.bit_length()):
                split = roots + node
                above = block.take(lines + self.columns.take(split)) > self.thresholds.take(split)
                node = 2 * node + 1 + above
            leaf = np.arange(count) * (splits + 1) + node - splits
            totals[start : start + BLOCK] = self.leaves.take(leaf).sum(axis=1)
        return totals


def fit_trees(examples: Examples, seed: int) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    boosting = HistGradientBoostingClassifier if examples.levels else HistGradientBoostingRegressor
    fitted = boosting(
        max_iter=TREES,
        max_depth=DEPTH,
        min_samples_leaf=min(20, len(examples.answers) // 8),
        early_stopping=False,
        random_state=seed % 2**32,
    ).fit(examples.inputs, examples.answers)

    columns, thresholds, leaves = [], [], []
    # scikit-learn has no public way to these nodes, so a test compares its predictions with ours.
    for (tree,) in fitted._predictors:
        level, splits = tree.nodes[:1], []
        for _ in range(DEPTH):
            splits.append(level)
            children = tree.nodes[np.column_stack([level["left"], level["right"]]).ravel()]
            level = np.where(level["is_leaf"].repeat(2), level.repeat(2), children)
        nodes = np.concatenate(splits)
        columns.append(nodes["feature_idx"])
        thresholds.append(np.where(nodes["is_leaf"], ALWAYS_LEFT, nodes["num_threshold"]))
        leaves.append(level["value"])
    leaves[0] = leaves[0] + fitted._baseline_prediction.item()
    return Trees(np.array(columns, dtype=np.intp), np.array(thresholds), np.array(leaves))

"""Boosted trees as plain arrays, evaluated in NumPy."""

import itertools
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ceils_core.models.examples import Examples
from ceils_core.models.forest import Forest
from ceils_core.models.nodes import LEAF, Nodes
from ceils_core.types import Floats, Indices

TREES, DEPTH = 60, 4
ALWAYS_LEFT = np.finfo(float).max


@dataclass(frozen=True, eq=False)
class Trees:
    """Full binary trees, one a line, in which split i leads to 2i + 1 or, if above, to 2i + 2.

    Like a network, it gives a number or else a logit for each of its `levels`. With more than
    two, the trees take turns in adding to each. With two, they all add to the second.
    """

    columns: Indices
    thresholds: Floats
    leaves: Floats
    levels: int = 0

    def __call__(self, inputs: Floats) -> Floats:
        return self.forest(inputs)

    @cached_property
    def forest(self) -> Forest:
        count, splits = self.columns.shape
        size, roots = 2 * splits + 1, np.arange(count) * (2 * splits + 1)
        left = (roots[:, None] + 2 * np.arange(size) + 1).ravel()
        nodes = Nodes(
            columns=np.hstack([self.columns, np.full(self.leaves.shape, LEAF)]).ravel(),
            thresholds=np.hstack([self.thresholds, np.zeros(self.leaves.shape)]).ravel(),
            left=left,
            right=left + 1,
            blank_left=np.ones(count * size, dtype=bool),
            zero_is_blank=np.zeros(count * size, dtype=bool),
            values=np.hstack([np.zeros(self.columns.shape), self.leaves]).ravel(),
            codes=np.empty((0, 2), dtype=np.intp),
        )
        turns = (
            np.arange(count) % self.levels if self.levels > 2 else np.full(count, self.levels // 2)
        )
        return Forest(nodes, roots, turns, np.zeros(max(self.levels, 1)))


def fit_trees(examples: Examples, seed: int) -> Trees:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    if examples.levels:
        # A level that these rows lack gets one made-up row, so that it still has its trees.
        unseen = np.setdiff1d(np.arange(examples.levels), examples.answers)
        inputs = np.vstack([examples.inputs, examples.inputs[np.zeros(len(unseen), dtype=int)]])
        examples = Examples(inputs, np.append(examples.answers, unseen), examples.levels)
    boosting = HistGradientBoostingClassifier if examples.levels else HistGradientBoostingRegressor
    fitted = boosting(
        max_iter=TREES,
        max_depth=DEPTH,
        min_samples_leaf=max(1, min(20, len(examples.answers) // 8)),
        early_stopping=False,
        random_state=seed % 2**32,
    ).fit(examples.inputs, examples.answers)

    columns, thresholds, leaves = [], [], []
    # scikit-learn has no public way to these nodes, so a test compares its predictions with ours.
    for tree in itertools.chain.from_iterable(fitted._predictors):
        level, splits = tree.nodes[:1], []
        for _ in range(DEPTH):
            splits.append(level)
            children = tree.nodes[np.column_stack([level["left"], level["right"]]).ravel()]
            level = np.where(level["is_leaf"].repeat(2), level.repeat(2), children)
        nodes = np.concatenate(splits)
        columns.append(nodes["feature_idx"])
        thresholds.append(np.where(nodes["is_leaf"], ALWAYS_LEFT, nodes["num_threshold"]))
        leaves.append(level["value"])
    for turn, baseline in enumerate(fitted._baseline_prediction.ravel()):
        leaves[turn] = leaves[turn] + baseline
    return Trees(
        np.array(columns, dtype=np.intp), np.array(thresholds), np.array(leaves), examples.levels
    )

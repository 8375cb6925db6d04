"""Trees of any shape as plain arrays, in one form whichever library grew them.

A row whose value of a split's column is x, in float64, goes left:

- if x is blank, when `blank_left` is set. Blank means NaN, and at a split with `zero_is_blank`
  also |x| <= ZERO;
- otherwise, if the threshold is a number, when x <= threshold;
- otherwise (the threshold is NaN), when x is one of the split's codes.

A group's sum is its `base` plus the leaf reached in each of its trees. They are added one by one
in the type of `values`, so a forest in float32 rounds as its library does.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ceils_core.errors import InputError
from ceils_core.types import Floats, Indices

Array: TypeAlias = np.ndarray[Any, Any]
MAX_TREES = 20_000
MAX_NODES = 2_000_000
MAX_DEPTH = 500
MAX_GROUPS = 1_000
MAX_CODES = 10_000_000  # In all the splits on categories together.
CODE_RANGE = 2**31
ZERO = float(np.float32(1e-35))
LEAF = -1
BLOCK_CELLS = 2**15  # Rows times trees scored at once: few enough to stay in the cache.


@dataclass(frozen=True, eq=False)
class Nodes:
    """One entry for each node, except that `codes` has a line (node, code) for each code."""

    columns: Indices  # LEAF for a leaf.
    thresholds: Floats
    left: Indices
    right: Indices
    blank_left: Array
    zero_is_blank: Array
    values: Array  # Only those of leaves count.
    codes: Indices

    def __len__(self) -> int:
        return len(self.columns)

    def goes_left(self, splits: Indices, x: Floats) -> Array:
        """For splits and values of the same shape."""
        thresholds = self.thresholds.take(splits)
        left = x <= thresholds
        if len(self.codes):
            asked = np.isnan(thresholds) & (x >= 0) & (x < CODE_RANGE) & (x == np.floor(x))
            keys = splits[asked] * CODE_RANGE + x[asked].astype(np.int64)
            left[asked] = self._keys.take(self._keys.searchsorted(keys), mode="clip") == keys
        blank = np.isnan(x) | (self.zero_is_blank.take(splits) & (np.abs(x) <= ZERO))
        left[blank] = self.blank_left.take(splits[blank])
        return left

    def levels(self, roots: Indices) -> Iterator[Indices]:
        """The nodes at each depth."""
        level = roots
        while len(level):
            yield level
            splits = level[self.columns[level] != LEAF]
            level = np.concatenate([self.left[splits], self.right[splits]])

    @cached_property
    def _keys(self) -> Indices:
        return np.sort(self.codes[:, 0] * CODE_RANGE + self.codes[:, 1])


@dataclass(frozen=True, eq=False)
class Forest:
    """Made by `join_trees`. Each tree's nodes lie together, and start with its root."""

    nodes: Nodes
    roots: Indices
    groups: Indices  # The sum that each tree adds to.
    base: Array

    def __call__(self, inputs: Floats) -> Array:
        """The raw sums, with a line for each row and a column for each group."""
        sums = np.tile(self.base, (len(inputs), 1))
        members = [(g, np.flatnonzero(self.groups == g)) for g in np.unique(self.groups)]
        rows = BLOCK_CELLS // len(self.roots)
        for start in range(0, len(inputs), rows):
            values = self.nodes.values.take(self.leaves(inputs[start : start + rows]))
            for group, trees in members:
                terms = values.take(trees, axis=1)
                terms[:, 0] += self.base[group]
                # Unlike sum, cumsum adds in order.
                sums[start : start + rows, group] = terms.cumsum(axis=1)[:, -1]
        return sums

    def leaves(self, inputs: Floats) -> Indices:
        """The node at which each row ends in each tree."""
        nodes, count = self.nodes, len(self.roots)
        reached = np.tile(self.roots, len(inputs))
        moving = np.flatnonzero(nodes.columns.take(reached) != LEAF)
        while len(moving):
            splits = reached.take(moving)
            left = nodes.goes_left(splits, inputs[moving // count, nodes.columns.take(splits)])
            children = np.where(left, nodes.left.take(splits), nodes.right.take(splits))
            reached[moving] = children
            moving = moving[nodes.columns.take(children) != LEAF]
        return reached.reshape(len(inputs), count)


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"it has {count:,} {what}, and the limit is {limit:,}.")


def join_trees(trees: Sequence[Nodes], groups: Indices, base: Array, inputs: int) -> Forest:
    """Trees that each number their nodes from a root at 0. Anything unsound is refused."""
    if not trees:
        raise InputError("it has no trees.")
    check_limit(len(trees), MAX_TREES, "trees")
    sizes = [len(tree) for tree in trees]
    check_limit(sum(sizes), MAX_NODES, "nodes")
    if len(groups) != len(trees) or not _within(groups, len(base)):
        raise InputError("its trees don't match its outputs. Save the model again.")
    for number, tree in enumerate(trees):
        if fault := _fault(tree, inputs):
            raise InputError(f"its tree {number} is damaged: {fault}. Save the model again.")

    roots = np.cumsum([0, *sizes[:-1]])
    joined = {
        name: np.concatenate([getattr(tree, name) for tree in trees])
        for name in Nodes.__dataclass_fields__
    }
    for side in ("left", "right"):
        joined[side] += roots.repeat(sizes)
    joined["codes"][:, 0] += roots.repeat([len(tree.codes) for tree in trees])
    nodes = Nodes(**joined)
    _check_shape(nodes, roots)
    largest = np.abs(nodes.values[nodes.columns == LEAF]).max()
    if not float(np.abs(base).max()) + float(largest) * len(trees) < np.finfo(base.dtype).max:
        raise InputError("its base score or one of its leaves is blank or far too large.")
    return Forest(nodes, roots, groups, base)


def _within(indices: Indices, count: int) -> bool:
    return bool(((indices >= 0) & (indices < count)).all())


def _fault(tree: Nodes, inputs: int) -> str | None:
    shapes = {getattr(tree, name).shape for name in Nodes.__dataclass_fields__ if name != "codes"}
    if len(shapes) > 1 or tree.columns.ndim != 1 or not len(tree):
        return "its counts don't match"
    splits = tree.columns != LEAF
    if not _within(tree.columns[splits], inputs):
        return "it splits on an input that the model doesn't have"
    children = np.concatenate([tree.left[splits], tree.right[splits]])
    if not _within(children, len(tree)):
        return "a branch leads to a node that doesn't exist"
    if np.bincount(np.append(children, 0)).max() > 1:
        return "its branches meet or form a cycle"
    if not _within(tree.codes[:, 0], len(tree)) or not _within(tree.codes[:, 1], CODE_RANGE):
        return "a category's code is out of range"
    return None


def _check_shape(nodes: Nodes, roots: Indices) -> None:
    splits_reached = 0
    for depth, level in enumerate(nodes.levels(roots)):
        if depth > MAX_DEPTH:
            raise InputError(f"one of its trees is deeper than the limit of {MAX_DEPTH} splits.")
        splits_reached += np.count_nonzero(nodes.columns[level] != LEAF)
    # Pruning can leave stray leaves, but never a stray split.
    if splits_reached != np.count_nonzero(nodes.columns != LEAF):
        raise InputError("one of its trees is damaged: it is in pieces. Save the model again.")

"""Trees of any shape as plain arrays. `nodes.py` says which way a row goes at a split.

A group's sum is its `base` plus the leaf reached in each of its trees. They are added one by one
in the type of `values`, so a forest in float32 rounds as its library does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ceils_core.errors import InputError
from ceils_core.models.leaf_masks import LeafMasks, leaf_masks
from ceils_core.models.nodes import CODE_RANGE, LEAF, Array, Nodes
from ceils_core.types import Floats, Indices

MAX_TREES = 20_000
MAX_NODES = 2_000_000
MAX_DEPTH = 500
MAX_GROUPS = 1_000
MAX_CODES = 10_000_000  # In all the splits on categories together.
BLOCK_CELLS = 2**16  # Rows times trees scored at once: few enough to stay in the cache.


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
        masks = self._masks
        rows = BLOCK_CELLS // len(masks.trees if masks else self.groups) + 1
        for start in range(0, len(inputs), rows):
            block = inputs[start : start + rows]
            values = masks(block) if masks else self.nodes.values.take(self.leaves(block))
            for group, own in self._members:
                terms = values if len(self._members) == 1 else values.take(own, axis=1)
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

    @cached_property
    def _masks(self) -> LeafMasks | None:
        return leaf_masks(self.nodes, self.roots)

    @cached_property
    def _members(self) -> list[tuple[int, Indices]]:
        """Each group, with the places of its terms."""
        groups = self.groups[self._masks.trees] if self._masks else self.groups
        return [(group, np.flatnonzero(groups == group)) for group in np.unique(groups)]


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

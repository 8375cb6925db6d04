"""A quick way to the leaves of a modest forest, after QuickScorer (Lucchese and others, 2015).

Each leaf is a bit in a word. A column's thresholds cut its values into bins, and each bin has a
mask of the leaves that such a value can still reach. The AND of a row's masks leaves one bit on
in each tree, so no row has to walk down a tree.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ceils_core.models.nodes import LEAF, ZERO, Array, Nodes
from ceils_core.types import Floats, Indices

BITS = 32
FEW_ROWS = 64
MAX_BINS = 50_000
MAX_CELLS = 2**24  # Words in all the masks.
MAX_BUILD_STEPS = 2**26
LOW_BITS = np.array([2**count - 1 for count in range(BITS + 1)], dtype=np.uint32)


@dataclass(frozen=True, eq=False)
class LeafMasks:
    cuts: dict[int, Floats]  # For each column, the largest value of each bin. The last is NaN.
    masks: dict[int, Array]  # For each column, a line of words for each bin.
    trees: Indices  # The tree of each word. A tree with many leaves has several.
    all_leaves: Array
    values: Array  # For each word, 0 and then the values of its leaves.

    def __call__(self, inputs: Floats) -> Array:
        """For each row and word, the value of the leaf reached, or 0 if that is in another word."""
        if len(inputs) < FEW_ROWS:
            words = self._reach(inputs, np.tile(self.all_leaves, (len(inputs), 1)), self.cuts)
        else:
            words = self._reach_in_runs(inputs)
        # As a float32, bit k has the exponent 127 + k.
        places = words.astype(np.float32).view(np.int32)
        places >>= 23
        np.maximum(places, 126, out=places)
        places += np.arange(len(self.trees), dtype=np.int32) * (BITS + 1) - 126
        return self.values.take(places)

    def _reach(self, inputs: Floats, words: Array, columns: Iterable[int]) -> Array:
        for column in columns:
            words &= self.masks[column].take(self.cuts[column].searchsorted(inputs[:, column]), 0)
        return words

    def _reach_in_runs(self, inputs: Floats) -> Array:
        """A search's rows come in runs that differ in few columns. The rest are read once a run."""
        columns = np.fromiter(self.cuts, dtype=np.intp)
        cells = (
            inputs.T[columns].astype(float, copy=False).view(np.int64)
        )  # By their bits, blanks are equal.
        differs = cells[:, 1:] != cells[:, :-1]
        is_busy = np.count_nonzero(differs, axis=1) > len(inputs) / 4
        starts = np.append(0, differs[~is_busy].any(axis=0).nonzero()[0] + 1)
        words = np.tile(self.all_leaves, (len(starts), 1))
        words = self._reach(inputs[starts], words, columns[~is_busy].tolist())
        words = words.repeat(np.diff(starts, append=len(inputs)), axis=0)
        return self._reach(inputs, words, columns[is_busy].tolist())


def leaf_masks(nodes: Nodes, roots: Indices) -> LeafMasks | None:
    """None if the masks would take too much memory, or too long to build."""
    counts, firsts, trees = _number_leaves(nodes, roots)
    splits = np.flatnonzero(nodes.columns != LEAF)
    splits = splits[np.lexsort([firsts[splits], nodes.columns[splits]])]
    columns, starts = np.unique(nodes.columns[splits], return_index=True)
    by_column = dict(zip(columns.tolist(), np.split(splits, starts)[1:], strict=True))
    codes = np.sort(nodes.columns[nodes.codes[:, 0]] << 32 | nodes.codes[:, 1])
    cuts = {column: _cuts(nodes, own, column, codes) for column, own in by_column.items()}
    spans = (firsts + counts - 1) // BITS - firsts // BITS + 1
    steps = [len(cuts[column]) * int(spans[own].sum()) for column, own in by_column.items()]
    bins = sum(map(len, cuts.values()))
    if bins > MAX_BINS or bins * len(trees) > MAX_CELLS or sum(steps) > MAX_BUILD_STEPS:
        return None

    masks = {}
    for column, own in by_column.items():
        # A split rules out the leaves of the branch not taken, in each word that it spans.
        pairs = own.repeat(spans[own])
        words = np.arange(len(pairs)) + (
            firsts[own] // BITS - spans[own].cumsum() + spans[own]
        ).repeat(spans[own])
        order = words.argsort()
        pairs, words = pairs[order], words[order]
        left, right = (
            _bits(firsts[side[pairs]] - words * BITS, counts[side[pairs]])
            for side in (nodes.left, nodes.right)
        )
        touched, starts = np.unique(words, return_index=True)
        masks[column] = np.full((len(cuts[column]), len(trees)), LOW_BITS[-1])
        for mask, x in zip(masks[column], cuts[column], strict=True):
            ruled_out = np.where(nodes.goes_left(pairs, np.full(len(pairs), x)), right, left)
            mask[touched] = ~np.bitwise_or.reduceat(ruled_out, starts)

    leaves = np.flatnonzero((nodes.columns == LEAF) & (counts > 0))
    values = np.zeros((len(trees), BITS + 1), dtype=nodes.values.dtype)
    values[firsts[leaves] // BITS, firsts[leaves] % BITS + 1] = nodes.values[leaves]
    all_leaves = _bits(firsts[roots][trees] - np.arange(len(trees)) * BITS, counts[roots][trees])
    return LeafMasks(cuts, masks, trees, all_leaves, values)


def _number_leaves(nodes: Nodes, roots: Indices) -> tuple[Indices, Indices, Indices]:
    """How many leaves lie under each node, the bit of the first, and the tree of each word."""
    levels = list(nodes.levels(roots))
    counts, firsts = np.zeros((2, len(nodes)), dtype=np.intp)
    counts[np.concatenate(levels)] = 1
    levels = [level[nodes.columns[level] != LEAF] for level in levels]
    for splits in reversed(levels):
        counts[splits] = counts[nodes.left[splits]] + counts[nodes.right[splits]]
    words = -(-counts[roots] // BITS)
    firsts[roots] = (words.cumsum() - words) * BITS
    for splits in levels:
        firsts[nodes.left[splits]] = firsts[splits]
        firsts[nodes.right[splits]] = firsts[splits] + counts[nodes.left[splits]]
    return counts, firsts, np.arange(len(roots)).repeat(words)


def _cuts(nodes: Nodes, splits: Indices, column: int, keyed_codes: Indices) -> Floats:
    start, end = keyed_codes.searchsorted([column << 32, column + 1 << 32])
    codes = np.unique(keyed_codes[start:end] - (column << 32)).astype(float)
    # Codes and zero have bins of their own.
    below = np.nextafter(np.append(codes, -ZERO), -np.inf)
    return np.unique(np.hstack([nodes.thresholds[splits], codes, below, ZERO, np.inf, np.nan]))


def _bits(first: Indices, count: Indices) -> Array:
    """Words with `count` bits on from `first`, leaving out what falls outside the word."""
    return LOW_BITS[(first + count).clip(0, BITS)] & ~LOW_BITS[first.clip(0, BITS)]

"""The nodes of trees, in one form whichever library grew them.

A row whose value of a split's column is x, in float64, goes left:

- if x is blank, when `blank_left` is set. Blank means NaN, and at a split with `zero_is_blank`
  also |x| <= ZERO;
- otherwise, if the threshold is a number, when x <= threshold;
- otherwise (the threshold is NaN), when x is one of the split's codes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from ceils_core.types import Floats, Indices

Array: TypeAlias = np.ndarray[Any, Any]
CODE_RANGE = 2**31
ZERO = float(np.float32(1e-35))
LEAF = -1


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

"""What a model learns from, and which rows are kept back from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.models.network import softmax
from ceils_core.table.columns import Feature, is_wild
from ceils_core.table.encoding import gaps_in
from ceils_core.types import Floats, Indices, Mask

MIN_ROWS = 20  # Fewer leave nothing to stop a network on or to judge it by.


@dataclass(frozen=True, eq=False)
class Examples:
    """`answers` are numbers in standard units if `levels` is 0, and level codes otherwise."""

    inputs: Floats
    answers: Floats
    levels: int

    def take(self, rows: Indices) -> "Examples":
        return Examples(self.inputs[rows], self.answers[rows], self.levels)

    def losses(self, outputs: Floats) -> Floats:
        """Each row's squared error, or its log loss."""
        if not self.levels:
            return np.square(outputs[:, 0] - self.answers)
        chance = softmax(outputs)[np.arange(len(outputs)), self.answers.astype(np.intp)]
        losses: Floats = -np.log(np.maximum(chance, 1e-12))
        return losses


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to learn from, rows that say when to stop, and rows that only judge the result."""

    train: Indices
    stop: Indices
    held_out: Indices

    @property
    def seen(self) -> Indices:
        return np.concatenate([self.train, self.stop])


def is_learnable(features: Sequence[Feature], values: Floats) -> Mask:
    """The rows that an equation of these features learns from."""
    gaps = gaps_in(features, values)
    return ~gaps.any(axis=1) & is_tame(features, values)


def is_tame(features: Sequence[Feature], values: Floats) -> Mask:
    """The rows with no wild value, which would outweigh all the others."""
    values = np.where(gaps_in(features, values), np.nan, values)
    wild = [
        is_wild(cells) for x, cells in zip(features, values.T, strict=True) if not x.is_category
    ]
    return ~np.any([np.zeros(len(values), dtype=bool), *wild], axis=0)


def split_rows(count: int, seed: int, strata: Floats | None = None) -> Split:
    """Deal shuffled rows out 65:15:20, giving each stratum its share of each part."""
    order = np.random.default_rng(seed).permutation(count)
    if strata is not None:
        order = order[np.argsort(strata[order], kind="stable")]
    turn = np.arange(count) % 20
    held_out, stop = turn % 5 == 4, np.isin(turn, (2, 8, 16))
    return Split(order[~held_out & ~stop], order[stop], order[held_out])

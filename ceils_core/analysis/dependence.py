"""Whether two features are related once others are known, for columns of any kind.

Numbers are replaced by their normal scores, so that outliers and skew don't decide the answer.
What is known is regressed out with splines, and what is left is compared by Pillai's trace.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from ceils_core.errors import InputError
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import encode
from ceils_core.types import Floats, Indices

MIN_ROWS, MAX_ROWS = 30, 20_000
RAREST_LEVEL = 10  # Rarer levels are pooled, as the test's approximation fails on them.
ROWS_FOR_CURVES = 200
KNOTS = (-1.0, 0.0, 1.0)


@dataclass(frozen=True)
class Link:
    """`strength` is a partial correlation without its sign, less what chance alone would give."""

    strength: float
    p_value: float


class Dependence:
    def __init__(self, features: Sequence[Feature], data: pd.DataFrame, seed: int) -> None:
        values = encode(features, data)
        values = values[~np.isnan(values).any(axis=1)]
        if len(values) < MIN_ROWS:
            raise InputError(
                f"Testing a graph needs {MIN_ROWS} rows with no blank in a feature; "
                f"there are {len(values)}."
            )
        if len(values) > MAX_ROWS:
            values = np.random.default_rng(seed).choice(values, MAX_ROWS, replace=False)
        self.rows = len(values)
        self._plain: dict[str, Indices] = {}
        self._curved: dict[str, Indices] = {}
        blocks, start = [], 0
        for feature, codes in zip(features, values.T, strict=True):
            block = _levels(codes) if feature.kind == "unordered" else _scores(codes)
            blocks.append(block - block.mean(axis=0))
            columns = self._curved[feature.name] = start + np.arange(block.shape[1])
            self._plain[feature.name] = columns if feature.kind == "unordered" else columns[:1]
            start += block.shape[1]
        # Every test needs only these sums of products, however many rows there are.
        basis = np.hstack(blocks)
        self._products = basis.T @ basis / self.rows

    def link(self, cause: str, effect: str, known: Sequence[str], *, curved: bool = True) -> Link:
        """With `curved`, the effect may follow the cause along any smooth curve, such as a U."""
        first, second = (self._curved if curved else self._plain)[cause], self._plain[effect]
        tested = np.concatenate([first, second])
        given = np.concatenate([tested[:0], *(self._curved[name] for name in known)])
        explained = (
            _whitener(self._products[np.ix_(given, given)]).T
            @ self._products[np.ix_(given, tested)]
        )
        left = self._products[np.ix_(tested, tested)] - explained.T @ explained
        cut = len(first)
        shared = _whitener(left[:cut, :cut]).T @ left[:cut, cut:] @ _whitener(left[cut:, cut:])
        free_rows = self.rows - 1 - len(explained)
        if not shared.size or free_rows <= shared.size:
            return Link(0.0, 1.0)
        trace = float(np.square(shared).sum())
        beyond_chance = np.clip(trace - shared.size / free_rows, 0, 1)
        return Link(
            float(np.sqrt(beyond_chance)), float(special.chdtrc(shared.size, free_rows * trace))
        )


def _scores(codes: Floats) -> Floats:
    """The normal score, then hinges that let a regression bend."""
    score = special.ndtri((pd.Series(codes).rank().to_numpy() - 0.5) / len(codes))
    knots = KNOTS if len(codes) >= ROWS_FOR_CURVES else ()
    return np.column_stack([score, *(np.maximum(score - knot, 0) ** 2 for knot in knots)])


def _levels(codes: Floats) -> Floats:
    levels, counts = np.unique(codes, return_counts=True)
    return (codes[:, None] == levels[counts >= RAREST_LEVEL]).astype(float)


def _whitener(covariance: Floats) -> Floats:
    """Maps columns to uncorrelated ones of variance 1, dropping directions that don't vary."""
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > 1e-9
    return directions[:, varies] / np.sqrt(variances[varies])

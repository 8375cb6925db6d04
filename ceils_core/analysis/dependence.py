"""Whether two features are related once others are known, for columns of any kind.

What is known is regressed out with splines, and what is left is compared by Pillai's trace.
Numbers are tested as normal scores, which outliers can't sway, and as they are, since causes that
add up stop doing so when ranked. The weaker of the two results stands.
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


@dataclass(frozen=True, order=True)
class Association:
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
        self._values = dict(zip((feature.name for feature in features), values.T, strict=True))
        self._all: dict[str, Indices] = {}
        self._scales: dict[str, tuple[Indices, Indices]] = {}
        blocks, start = [], 0
        for feature, codes in zip(features, values.T, strict=True):
            block = _number(codes) if feature.has_direction else _levels(codes)
            blocks.append(block - block.mean(axis=0))
            columns = self._all[feature.name] = start + np.arange(block.shape[1])
            scales = (columns[:1], columns[1:2]) if feature.has_direction else (columns, columns)
            self._scales[feature.name] = scales
            start += block.shape[1]
        # A test needs only these sums of products, however many rows there are.
        self._basis = np.hstack(blocks)
        self._products = self._basis.T @ self._basis / self.rows
        self._noise: dict[tuple[str, ...], Floats] = {}

    def link(
        self, cause: str, effect: str, known: Sequence[str], *, curved: bool = True
    ) -> Association:
        """With `curved`, the effect may follow the cause along any smooth curve, such as a U."""
        causes = [self._all[cause]] * 2 if curved else self._scales[cause]
        width = min(len(self._scales[name][0]) for name in (cause, effect))
        return min(
            self._compare(self._products, first, second, known, width)
            for first, second in zip(causes, self._scales[effect], strict=True)
        )

    def link_to_noise(self, cause: str, effect: str, known: Sequence[str]) -> Association | None:
        """A slower second opinion, after trees have taken out the steps and interactions of
        `known` that splines miss. None if the effect has no order or nothing is known."""
        if not known or len(self._scales[effect][0]) != 1:
            return None
        if (effect, *known) not in self._noise:
            noise = self._fit_noise(effect, known)
            self._noise[effect, *known] = np.append(noise @ self._basis, noise @ noise) / self.rows
        border = self._noise[effect, *known]
        products = np.block([[self._products, border[:-1, None]], [border]])
        return self._compare(products, self._all[cause], np.array([len(border) - 1]), known, 1)

    def _fit_noise(self, effect: str, known: Sequence[str]) -> Floats:
        from sklearn.ensemble import HistGradientBoostingRegressor

        trees = HistGradientBoostingRegressor(
            max_iter=40, max_depth=3, learning_rate=0.25, early_stopping=False, random_state=0
        )
        inputs = np.column_stack([self._values[name] for name in known])
        lines = self._basis[:, np.concatenate([self._scales[name][1] for name in known])]
        left = self._basis[:, self._scales[effect][1][0]]
        left = left - lines @ np.linalg.lstsq(lines, left, rcond=None)[0]
        scores = _normal_scores(np.round(left - trees.fit(inputs, left).predict(inputs), 9))
        return scores - scores.mean()

    def _compare(
        self, products: Floats, first: Indices, second: Indices, known: Sequence[str], width: int
    ) -> Association:
        tested = np.concatenate([first, second])
        given = np.concatenate([tested[:0], *(self._all[name] for name in known)])
        explained = _whitener(products[np.ix_(given, given)]).T @ products[np.ix_(given, tested)]
        left = products[np.ix_(tested, tested)] - explained.T @ explained
        cut = len(first)
        shared = _whitener(left[:cut, :cut]).T @ left[:cut, cut:] @ _whitener(left[cut:, cut:])
        free_rows = self.rows - 1 - len(explained)
        if not shared.size or free_rows <= sum(shared.shape):
            return Association(0.0, 1.0)
        trace = float(np.square(shared).sum())
        # Divided as in Cramér's V, so that two categories with many levels also score up to 1.
        beyond_chance = (trace - shared.size / free_rows) / min(width, *shared.shape)
        p_value = special.chdtrc(shared.size, free_rows * trace)
        return Association(float(np.sqrt(np.clip(beyond_chance, 0, 1))), float(p_value))


def _number(codes: Floats) -> Floats:
    """The normal score, the standard score, then hinges that let a regression bend."""
    score = _normal_scores(codes)
    knots = KNOTS if len(codes) >= ROWS_FOR_CURVES else KNOTS[1:2]
    standard = (codes - codes.mean()) / codes.std() if np.ptp(codes) else 0 * codes
    return np.column_stack([score, standard, *(np.maximum(score - knot, 0) ** 2 for knot in knots)])


def _normal_scores(values: Floats) -> Floats:
    return special.ndtri((pd.Series(values).rank().to_numpy() - 0.5) / len(values))


def _levels(codes: Floats) -> Floats:
    levels, counts = np.unique(codes, return_counts=True)
    return (codes[:, None] == levels[counts >= RAREST_LEVEL]).astype(float)


def _whitener(covariance: Floats) -> Floats:
    """Maps columns to uncorrelated ones of variance 1, dropping directions that don't vary."""
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > 1e-9
    return directions[:, varies] / np.sqrt(variances[varies])

"""Columns that seem to be known only once the outcome is."""

import numpy as np
import pandas as pd

from ceils_core.analysis.guesses.evidence import beyond_chance
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.table.columns import MAX_LEVELS, is_numeric

STRENGTH = 0.98  # A rank correlation, or for labels twice the AUC less 1.
ONE_SIDED = 0.3  # The share of one outcome's rows that are filled, where none of the other's is.
FILLED_AFTERWARDS = "is filled for one outcome only, so it is probably written down afterwards"


def leak_guess(cells: pd.Series, truth: pd.Series) -> Guess | None:
    """`truth` is the outcome as a number, in rows where it is known."""
    if filled_for_one_outcome(cells.notna(), truth):
        reason = FILLED_AFTERWARDS
    elif _predictive_strength(cells, truth) > STRENGTH:
        reason = "all but gives the outcome away, so it is probably only known afterwards"
    else:
        return None
    return Guess("leak", (cells.name,), reason, leaves_out=True)


def filled_for_one_outcome(filled: pd.Series, truth: pd.Series) -> bool:
    if filled.all() or not filled.any():
        return False
    same = truth == truth[filled].mode().iloc[0]
    return bool(
        same[filled].mean() > 0.97
        and filled[same].mean() > ONE_SIDED
        and filled[~same].mean() < 0.02
        and beyond_chance((~same).sum(), 1 - filled.mean())
    )


def _predictive_strength(cells: pd.Series, truth: pd.Series) -> float:
    guesses = []
    if cells.nunique() <= MAX_LEVELS:
        # Each half is predicted from the other, so that rare levels can't seem to know.
        levels, half = (
            pd.Series(pd.factorize(cells)[0], cells.index),
            np.arange(len(cells)) % 2 == 0,
        )
        means = [truth[part].groupby(levels[part]).mean() for part in (half, ~half)]
        guesses.append(levels.map(means[1]).where(half, levels.map(means[0])).fillna(truth.mean()))
    if is_numeric(cells) and cells.notna().mean() > 0.5:
        guesses.append(cells.astype(float))
    return max((_rank_correlation(guess, truth) for guess in guesses), default=0.0)


def _rank_correlation(guess: pd.Series, truth: pd.Series) -> float:
    """Spearman's, or the rank-biserial for two labels, without its sign."""
    ranks, truth = guess.dropna().rank(), truth[guess.notna()]
    if len(truth) < 20 or ranks.nunique() < 2 or truth.nunique() < 2:
        return 0.0
    if truth.nunique() > 2:
        return abs(float(ranks.corr(truth.rank())))
    means = ranks.groupby(truth).mean()
    return abs(float(2 * (means.iloc[1] - means.iloc[0]) / len(ranks)))

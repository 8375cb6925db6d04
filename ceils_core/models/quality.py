"""How good a fit is, beside the guess that ignores every input."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.types import Floats

CLEAR = 2.5  # Standard errors, which chance passes about once in 160 tries.
WEAK_R2, WEAK_AUC, WEAK_LEAD = 0.25, 0.65, 0.02


@dataclass(frozen=True)
class Quality:
    """`accuracy` and `majority` are given for levels, `r2` for numbers."""

    rows: int
    accuracy: float | None = None
    majority: float | None = None
    auc: float | None = None
    r2: float | None = None

    @property
    def beats_guessing(self) -> bool:
        if self.accuracy is not None and self.majority is not None:
            return self.accuracy > self.majority
        return self.r2 is not None and self.r2 > 0

    @property
    def is_weak(self) -> bool:
        """Whether it explains so little that whoever reads a plan should be told."""
        if self.auc is not None:
            return self.auc < WEAK_AUC
        if self.accuracy is not None and self.majority is not None:
            return self.accuracy < self.majority + WEAK_LEAD
        return self.r2 is not None and self.r2 < WEAK_R2


def concordance(first: Floats, second: Floats) -> float:
    """By how many standard errors two columns' ranks rise together. It is 0 if either is flat."""
    ranks = pd.DataFrame({"first": first, "second": second}).dropna().astype(float).rank()
    return float(np.nan_to_num(ranks.corr().iloc[0, 1]) * np.sqrt(max(len(ranks) - 1, 0)))


def number_quality(actual: Floats, predicted: Floats) -> Quality:
    if len(actual) < 2 or actual.min() == actual.max():
        return Quality(len(actual))
    return Quality(len(actual), r2=float(1 - np.mean((actual - predicted) ** 2) / actual.var()))


def level_quality(actual: Floats, predicted: Floats, scores: Floats | None = None) -> Quality:
    """`scores` rank the rows of a yes-or-no outcome, for the AUC."""
    if not len(actual):
        return Quality(0)
    counts = np.unique(actual, return_counts=True)[1]
    auc = None
    if scores is not None and len(counts) == 2:
        ranks = pd.Series(scores).rank().to_numpy()[actual == actual.max()]
        auc = float((ranks.mean() - (counts[1] + 1) / 2) / counts[0])
    accuracy = float(np.mean(actual == predicted))
    return Quality(len(actual), accuracy, float(counts.max() / len(actual)), auc)

"""How good a fit is, beside the guess that ignores every input."""

from dataclasses import dataclass

import numpy as np

from ceils_core.types import Floats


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
        from sklearn.metrics import roc_auc_score

        auc = float(roc_auc_score(actual, scores))
    accuracy = float(np.mean(actual == predicted))
    return Quality(len(actual), accuracy, float(counts.max() / len(actual)), auc)

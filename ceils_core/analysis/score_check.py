"""Comparing a model's scores here with those that the user's own system gave the same rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ceils_core.table.steps import decimals
from ceils_core.types import Floats, Indices

SINGLE_PRECISION = 1e-6
READINGS: dict[str, Callable[[Any], Any]] = {
    "": lambda theirs: theirs,
    "as percentages": lambda theirs: theirs / 100,
    "as the chance of the other label": lambda theirs: 1 - theirs,
    "as percentages of the other label": lambda theirs: 1 - theirs / 100,
}


@dataclass(frozen=True, eq=False)
class ScoreCheck:
    """`reading` says how their scores had to be read. The worst `differing` rows come first."""

    rows: int
    reading: str
    theirs: Floats
    differing: Indices
    largest_gap: float


def check_scores(ours: Floats, theirs: Floats, *, is_probability: bool) -> ScoreCheck:
    """Scores match if they differ by no more than the rounding of theirs."""
    both = np.flatnonzero(np.isfinite(ours) & np.isfinite(theirs))
    rounding = 0.5 * 10.0 ** -max((decimals(abs(x)) for x in theirs[both[:1000]] if x), default=0)
    checks = []
    for reading, read in READINGS.items() if is_probability else [("", READINGS[""])]:
        gaps = np.abs(read(theirs[both]) - ours[both])
        allowed = abs(read(rounding) - read(0.0)) + SINGLE_PRECISION * np.maximum(
            1, abs(ours[both])
        )
        # A column of zeros and ones is no record of probabilities, however it is rounded.
        allowed = np.minimum(allowed, 0.0051) if is_probability else allowed
        order = np.argsort(-gaps)
        differing = both[order[(gaps > allowed)[order]]]
        checks.append(ScoreCheck(len(both), reading, read(theirs), differing, gaps.max(initial=0)))
    return next((check for check in checks if not len(check.differing)), checks[0])

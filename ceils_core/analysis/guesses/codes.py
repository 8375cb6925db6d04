"""Numbers that are codes, such as -7 for "never" or 999 for "not asked"."""

import re

import numpy as np
import pandas as pd

from ceils_core.analysis.guesses.guess import Guess
from ceils_core.errors import listing
from ceils_core.table.columns import is_numeric

NINES = re.compile(r"-?9+[6789]?")
MOST_CODES = 3
REPEATED = 5
FEW_VALUES = 10


def code_guess(cells: pd.Series) -> Guess | None:
    if not (codes := codes_in(cells)):
        return None
    reason = f"{listing(codes)}, apart from the other values"
    return Guess("code", (cells.name,), reason, codes=codes)


def without_codes(cells: pd.Series) -> pd.Series:
    codes = codes_in(cells)
    return cells.mask(cells.isin(codes)) if codes else cells


def codes_in(cells: pd.Series) -> tuple[int, ...]:
    if not is_numeric(cells):
        return ()
    counts = cells.astype(float).value_counts().sort_index()
    counts = counts[np.isfinite(counts.index)]
    low = _negative_codes(counts) or _far_codes(counts.iloc[::-1])
    return tuple(sorted(int(x) for x in (*low, *_far_codes(counts.drop(low)))))


def _negative_codes(counts: pd.Series) -> list[float]:
    """A few negative values among amounts, unless they are just the tail of those."""
    codes, rest = counts[counts.index < 0], counts[counts.index >= 0]
    if not 0 < len(codes) <= MOST_CODES or len(rest) < 3 or any(x % 1 for x in codes.index):
        return []
    gap, spacing = rest.index[0] - codes.index[-1], np.median(np.diff(rest.index))
    apart = gap >= 3 * spacing
    piled = len(rest) >= 10 and codes.max() > 3 * rest.iloc[:3].max() + REPEATED
    below_a_count = len(rest) >= 6 and len(codes) == 1 and rest.iloc[0] > 1.5 * rest.iloc[1:].max()
    if codes.max() >= REPEATED and (apart or piled or below_a_count):
        return list(codes.index)
    far = gap > (rest.index[-1] - rest.index[0]) / 2 and len(rest) >= 10
    return list(codes.index) if far and all(NINES.fullmatch(f"{x:g}") for x in codes.index) else []


def _far_codes(counts: pd.Series) -> list[float]:
    """The last few values, if a wide gap cuts them off and they are nines, often repeated,
    or far off a short scale.
    """
    for size in range(min(MOST_CODES, len(counts) - 2), 0, -1):
        codes, rest = counts.iloc[-size:], counts.index[:-size]
        gap, width = abs(codes.index[0] - rest[-1]), abs(rest[-1] - rest[0])
        if any(x % 1 or abs(x) < 90 for x in codes.index):
            continue
        nines = all(NINES.fullmatch(f"{x:.12g}") for x in codes.index)
        unlikely = codes.max() >= 3 or abs(codes.index[0]) > 990
        repeated = codes.min() >= REPEATED and len(rest) > 2 and gap > 5 * width
        off_a_scale = len(rest) <= FEW_VALUES and gap > 50 * width
        if (nines and unlikely and gap > width / 2) or repeated or off_a_scale:
            return list(codes.index)
    return []

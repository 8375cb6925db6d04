"""The order of a category's levels, from what they say and never from the alphabet."""

import re
from collections.abc import Sequence

import pandas as pd

from ceils_core.analysis.guesses.evidence import phrase
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.table.columns import is_numeric, sorted_levels
from ceils_core.types import Label

SCALES = (
    "none, very low, low, medium|mid|middle|moderate|average|normal, high, very high",
    "none, little, moderate, quite rich, rich",
    "very poor|very bad, poor|bad, fair|average|standard, good, very good, excellent",
    "never|no, rarely, sometimes, often|frequently, always",
    "small, medium, large|big",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "not graduate|undergraduate, graduate, postgraduate|post graduate",
    "none|illiterate, primary, secondary|high school, some college, associate, "
    "tertiary|college|university|bachelors?( s)?, masters?( s)?, doctorate|phd|ph d",
)
NUMBER = re.compile(r"(?<![A-Za-z\d])(\d[\d,]*(?:\.\d+)?)([kK]\b)?")
BELOW, ABOVE = r"^\W*(<|less|under|below|up to)", r"^\W*(>|more|over|above)|\+|or more"


def order_guess(cells: pd.Series) -> Guess | None:
    if is_numeric(cells) or getattr(cells.dtype, "ordered", False):
        return None
    levels = sorted_levels(cells)
    for ranks in (_amounts(levels), *(_places(levels, scale) for scale in SCALES)):
        if None not in ranks and len(set(ranks)) == len(levels):
            order = tuple(level for _, level in sorted(zip(ranks, levels, strict=True)))
            return Guess("order", (cells.name,), " → ".join(map(str, order)), order=order)
    return None


def _places(levels: Sequence[Label], scale: str) -> list[float | None]:
    steps = list(enumerate(scale.split(", ")))
    return [next((n for n, words in steps if re.fullmatch(words, phrase(x))), None) for x in levels]


def _amounts(levels: Sequence[Label]) -> list[float | None]:
    """For bands, such as "< 100", "100 to 500" and "500+". Bare numbers may be mere names."""
    texts = [str(level).lower() for level in levels]
    banded = any(re.search(rf"{BELOW}|{ABOVE}|\d\s*(-|to)\s*\D?\d", text) for text in texts)
    return [_amount(text) if banded else None for text in texts]


def _amount(text: str) -> float | None:
    numbers = [float(x.replace(",", "")) * (1000 if k else 1) for x, k in NUMBER.findall(text)]
    if not numbers:
        return None
    nudge = bool(re.search(ABOVE, text)) - bool(re.search(BELOW, text))
    return sum(numbers) / len(numbers) + nudge / 1000

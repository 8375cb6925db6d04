"""The rows that guesses are made from, and how much they must show."""

import math
import re

import numpy as np
import pandas as pd

SAMPLE_ROWS = 20_000
# A table has some ten thousand patterns to try, and about one table in a thousand may show one.
LOG_CHANCE = math.log(1e-7)
YES, NO = ("yes", "y", "true", "t", "1"), ("no", "n", "false", "f", "0")


def sample_of(data: pd.DataFrame) -> pd.DataFrame:
    if len(data) > SAMPLE_ROWS:
        rows = np.random.default_rng(0).choice(len(data), SAMPLE_ROWS, replace=False)
        data = data.iloc[np.sort(rows)]
    return data.reset_index(drop=True)


def beyond_chance(rows: float, chance: float) -> bool:
    """Whether something that each row does with this chance can't be in all of them by luck."""
    return rows > 0 and (chance <= 0 or rows * math.log(chance) < LOG_CHANCE)


def phrase(name: object) -> str:
    """Its words and numbers in lower case, as in "months since late 30" for MonthsSince_late30."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", str(name))).lower()


def says(name: object, pattern: str) -> str | None:
    """The whole words of the name that match."""
    found = re.search(rf"\b(?:{pattern})\b", phrase(name))
    return found[0] if found else None

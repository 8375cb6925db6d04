"""Whether a table's last row sums up the rows above it."""

import re

import numpy as np
import pandas as pd

from ceils_core.table.io.cells import parse_cells
from ceils_core.table.io.numbers import MARKS, OTHER_DIGIT
from ceils_core.table.steps import decimals

LABEL = re.compile(
    r"((grand|sub|overall)[ -]?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt(ergebnis)?"
    r"|average|mean)( général| general| complessivo)?( ?\(.*\))? ?:?",
    re.IGNORECASE,
)
MEAN = re.compile("average|mean", re.IGNORECASE)
MENTION = r"(?i)\b(?:sub)?totals?\b"
MANY_TERMS = 5  # No one's own number is the sum of so many others by chance.


def adds_up(above: pd.DataFrame, cells: pd.Series, label: str) -> bool:
    """Whether the numbers in `cells`, by column, are what their label says of the rows above.

    Beside its sums, a row of totals may hold means and counts. Beside a sum of many terms, it
    may hold anything, such as a ratio.
    """
    found = [_summaries(above[column], cell) for column, cell in cells.items()]
    wanted = "mean" if MEAN.search(label) else "sum"
    if any("long sum" in kinds for kinds in found):
        return True
    return all(found) and any(wanted in kinds for kinds in found)


def is_sum(above: pd.Series, cell: object) -> bool:
    return "sum of several" in _summaries(above, cell)


def _summaries(above: pd.Series, cell: object) -> set[str]:
    """What the cell could be of the cells above, under either decimal mark."""
    kinds = set()
    above = above[
        above.astype("string[pyarrow]")
        .str.contains(f"[0-9]|{OTHER_DIGIT}", na=False)
        .to_numpy(bool)
    ]
    for mark in MARKS:
        values, own = parse_cells(above, mark), parse_cells(pd.Series([cell], dtype=object), mark)
        if values.dtype.kind not in "if" or own.dtype.kind not in "if" or not np.isfinite(own[0]):
            continue
        number, terms = float(own[0]), int((values.abs() > 0).sum())
        rounding = 0.5 * 10.0 ** -decimals(abs(number) or 1.0)
        with np.errstate(all="ignore"):
            summed = np.isclose(values.astype(float).sum(), number, rtol=1e-4, atol=rounding)
            holds = {
                "sum": summed,
                "sum of several": summed and terms > 1,
                "long sum": summed and terms >= MANY_TERMS and (values.dropna() >= 0).all(),
                "mean": np.isclose(values.mean(), number, rtol=1e-4, atol=rounding),
                "count": number == values.count(),
            }
        kinds |= {kind for kind, is_so in holds.items() if is_so}
    return kinds

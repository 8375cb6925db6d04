"""A column that is worked out exactly from two others, as debt to income is."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_positive, quote
from ceils_core.table.columns import is_numeric
from ceils_core.types import Floats

Operation = Literal["ratio", "sum", "difference", "product"]
OPERATIONS: dict[str, np.ufunc] = {
    "ratio": np.divide,
    "sum": np.add,
    "difference": np.subtract,
    "product": np.multiply,
}
SIGNS = {"ratio": "÷", "sum": "+", "difference": "−", "product": "×"}
MOST_DIGITS = 8
SHARE_THAT_FITS = 0.99


@dataclass(frozen=True)
class Formula:
    """`factor` multiplies the result, as 100 does for a percentage. `digits` rounds it."""

    operation: Operation
    left: str
    right: str
    factor: float = 1.0
    digits: int | None = None

    def __str__(self) -> str:
        text = f"{self.left} {SIGNS[self.operation]} {self.right}"
        return text if self.factor == 1 else f"{self.factor:g} × ({text})"

    def evaluate(self, left: Floats, right: Floats) -> Floats:
        with np.errstate(all="ignore"):
            exact = self.factor * OPERATIONS[self.operation](left, right)
            return exact if self.digits is None else np.round(exact, self.digits)


def checked_formula(formula: Formula, table: pd.DataFrame, name: str) -> Formula:
    """The formula, rounding as the column does, if the table bears it out."""
    names = [name, formula.left, formula.right]
    if len(set(names)) < len(names):
        raise InputError(f"{quote(name)} must be worked out from two other, different columns.")
    if wordy := [column for column in names if not is_numeric(table[column])]:
        raise InputError(f"A formula needs numbers, and {quote(wordy[0])} holds other values.")
    check_positive("The factor", formula.factor)
    rows = table[names].dropna()
    actual, left, right = rows.to_numpy(dtype=float).T
    digits = next((n for n in range(MOST_DIGITS) if (np.round(actual, n) == actual).all()), None)
    exact = replace(formula, digits=None).evaluate(left, right)
    fits = np.isclose(actual, exact, rtol=1e-6, atol=0 if digits is None else 0.501 / 10**digits)
    if fits.sum() < SHARE_THAT_FITS * len(fits):
        row = fits.argmin()
        raise InputError(
            f"{quote(name)} is not {formula} in {(~fits).sum():,} of {len(fits):,} rows. Row "
            f"{rows.index[row]} holds {actual[row]:.8g}, where that gives {exact[row]:.8g}."
        )
    return replace(formula, digits=digits)

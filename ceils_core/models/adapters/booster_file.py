"""What the files of LightGBM and XGBoost have in common: a forest, and categories as codes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.adapters.imported_model import ImportedModel
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.forest import Forest
from ceils_core.types import Floats, Label


@dataclass(frozen=True, eq=False, repr=False)
class BoosterFile(ImportedModel):
    forest: Forest
    link: str  # What turns the forest's sums into scores.
    # Inputs that the forest reads as a place in this list. Other categories are their own codes.
    levels: dict[str, tuple[Label, ...]]


def level_codes(column: pd.Series, levels: Sequence[Label]) -> Floats:
    """Each value's place among `levels`, with NaN for a blank and -1 for any other value."""
    places, found = pd.factorize(column)
    values, known = pd.Series(found, name=column.name), pd.Series(levels, dtype=object)
    is_text = any(isinstance(level, str) for level in levels)
    dtype = np.dtype(object if is_text else float)
    code_of = {level: code for code, level in enumerate(cast(known, dtype))}
    codes = [code_of.get(value, -1) for value in cast(values, dtype)]
    # Codes in place of the words would all pass for unseen levels.
    numbers = [value for value in found if not isinstance(value, str)]
    if is_text and numbers and -1 in codes and pd.to_numeric(known, errors="coerce").isna().all():
        raise InputError(
            f"The model's input {quote(column.name)} takes the levels {listing(levels)}; "
            f"got {quote(numbers[0])}."
        )
    return np.array([*codes, np.nan])[places]


def own_codes(column: pd.Series, why_no_names: str) -> Floats:
    try:
        return cast(column, np.dtype(float))
    except InputError as error:
        raise InputError(f"{error} {why_no_names}") from error

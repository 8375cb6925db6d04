"""What the files of LightGBM and XGBoost have in common: a forest, and categories as codes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.adapters.imported_model import (
    Array,
    ImportedModel,
    Output,
    as_rows,
    selected,
)
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.flat import FlatModel
from ceils_core.models.forest import Forest
from ceils_core.types import Floats, Label


@dataclass(frozen=True, eq=False, repr=False)
class BoosterFile(ImportedModel):
    forest: Forest
    link: str  # What turns the forest's sums into scores.
    # Inputs that the forest reads as a place in this list. Other categories are their own codes.
    levels: dict[str, tuple[Label, ...]]

    def _run(self, table: pd.DataFrame, source: str) -> Array:
        return self._linked(self.forest(self._matrix(table)), source)

    def flat(self, output: Output) -> FlatModel:
        coded = frozenset(k for k, x in enumerate(self.inputs) if self._is_irregular(x))
        sources = np.arange(len(self.inputs))
        flat = FlatModel(self.forest, lambda _, table: self._matrix(table), sources, coded)
        if len(self.forest.base) > 1:
            return flat

        def score(sums: Floats) -> Floats:
            linked = self._linked(sums.astype(self.forest.base.dtype)[:, None], output.source)
            return output.select(as_rows(linked, len(sums), output.width)).astype(float)

        way = 1.0 if np.diff(score(np.array([-1.0, 1.0]))) > 0 else -1.0
        return replace(flat, mix=(way,), link=lambda x: score(way * x))

    def _is_irregular(self, name: str) -> bool:
        return name in self.categories or name in self.levels

    def predict_from(self, matrix: Floats, names: Sequence[str]) -> Array:
        """As `predict_all`, given what the forest reads."""
        outputs = self._named(names)
        results = self._linked(self.forest(matrix), outputs[0].source)
        return selected(as_rows(results, len(matrix), outputs[0].width), outputs)

    def takes_amount(self, name: str) -> bool:
        """Whether `read_amounts` can stand in for `read`."""
        return not self._is_irregular(name)

    def read_amounts(self, amounts: Floats) -> Floats:
        return amounts

    @abstractmethod
    def read(self, column: pd.Series) -> Floats:
        """What the forest reads for the input of this name."""

    def _matrix(self, table: pd.DataFrame) -> Floats:
        return np.column_stack([self.read(table[name]) for name in self.inputs])

    @abstractmethod
    def _linked(self, sums: Array, source: str) -> Array:
        """What `source` gives for these sums."""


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

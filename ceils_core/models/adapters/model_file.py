"""What an opened model file offers, whatever its format."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, listing, quote
from ceils_core.fingerprint import fingerprint
from ceils_core.types import Label

Array: TypeAlias = np.ndarray[Any, Any]
MAX_INPUTS = 10_000
# Adding up a forest's votes in float32 can end just outside 0 to 1.
PROBABILITY_SLACK = 1e-3


@dataclass(frozen=True)
class Output:
    name: str  # Projects store it, so the wording must not change.
    label: Label = None  # The class whose probability it is, or None for a number.


@dataclass(frozen=True, eq=False, repr=False)
class ModelFile(ABC):
    name: str
    content: bytes
    inputs: tuple[str, ...]
    named: bool
    outputs: tuple[Output, ...]
    labels: tuple[Label, ...]
    notes: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.inputs:
            raise InputError("it takes no inputs.")
        if not self.outputs:
            raise InputError("none of its outputs gives one number a row.")
        for names in (self.inputs, [output.name for output in self.outputs]):
            if len(set(names)) < len(names):
                raise InputError(f"some of these names are repeated: {listing(names)}.")

    @cached_property
    def key(self) -> str:
        return fingerprint(self.content)

    def predict(self, table: pd.DataFrame, output: str) -> Array:
        """One number a row. The table's columns are `inputs`."""
        labels = {known.name: known.label for known in self.outputs}
        check_choice("The model's output", output, labels)
        table = self._in_order(table)
        if len(table) == 0:
            return np.empty(0)
        try:
            scores = self._scores(table, output)
        except InputError:
            raise
        except Exception as error:  # The libraries have no error type of their own for this.
            blank = table.columns[table.isna().any()]
            hint = f" There are blanks in {listing(blank)}." if len(blank) else ""
            raise InputError(
                f"The model {quote(self.name)} failed: {cause(error)}{hint}"
            ) from error
        scores = scores.astype(np.float32 if scores.dtype in ("f2", "f4") else np.float64)
        return scores if labels[output] is None else _probabilities(scores, output)

    @abstractmethod
    def _scores(self, table: pd.DataFrame, output: str) -> Array: ...

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        given = tuple(table.columns)
        if given == self.inputs:
            return table
        if len(given) != len(self.inputs) or set(given) != set(self.inputs):
            raise InputError(f"The model takes {listing(self.inputs)}; got {listing(given)}.")
        return table[list(self.inputs)]


def numbered_inputs(count: int, stem: str = "input") -> tuple[str, ...]:
    if count > MAX_INPUTS:
        raise InputError(f"it takes {count:,} inputs, and the limit is {MAX_INPUTS:,}.")
    return tuple(f"{stem} {place + 1}" for place in range(count))


def probability_of(label: Label) -> Output:
    return Output(f"probability of {label}", label)


def score_of(label: Label) -> Output:
    return Output(f"score of {label}")


def decision_for(label: Label) -> Output:
    """1 where the model picks the label and 0 elsewhere, for a model without probabilities."""
    return Output(f"predicts {label}", label)


def predictions(count: int, stem: str = "prediction") -> list[Output]:
    return [Output(stem)] if count == 1 else [Output(f"{stem} {j + 1}") for j in range(count)]


def as_matrix(values: Any, rows: int, width: int) -> Array:
    matrix = np.asarray(values)
    if matrix.size != rows * width:
        raise InputError(
            f"The model should give {width} for each row, but for {rows} rows it gave values of "
            f"shape {matrix.shape}."
        )
    return matrix.reshape(rows, width)


def cause(error: Exception) -> str:
    """A library's message, cut to a line that fits in one of ours."""
    line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return line[:400].rstrip(". ") + "."


def _probabilities(scores: Array, output: str) -> Array:
    outside = (scores < -PROBABILITY_SLACK) | (scores > 1 + PROBABILITY_SLACK)
    if outside.any():
        raise InputError(
            f"The model's {quote(output)} came to {scores[outside][0]:g}, which is no "
            "probability. Export the model with probabilities, not raw scores."
        )
    return scores.clip(0, 1)

"""What a model from another library offers, whether it came as a file or as an object."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any, ClassVar, TypeAlias

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, listing, quote
from ceils_core.fingerprint import fingerprint
from ceils_core.models.flat import BlackBoxError, FlatModel
from ceils_core.types import Label

Array: TypeAlias = np.ndarray[Any, Any]
MAX_INPUTS = 10_000
# Adding up a forest's votes in float32 can end just outside 0 to 1.
PROBABILITY_SLACK = 1e-3


@dataclass(frozen=True)
class Output:
    """One number a row: a `column` of the `width` that a tensor or method, the `source`, gives."""

    name: str  # Projects store it, so the wording must not change.
    label: Label = None  # The class whose probability it is, or None for a number.
    _: KW_ONLY
    source: str
    column: int = 0
    width: int = 1
    is_decision: bool = False  # The source gives a class, which counts as 1 if it is `label`.
    margin_of: Label = None  # For a number, the class that the model picks where it is high.
    threshold: float | None = None  # Where the model's own decision turns, if not at 0.5 or 0.

    def select(self, results: Array) -> Array:
        values = results[:, self.column]
        return values == self.label if self.is_decision else values


@dataclass(frozen=True, eq=False, repr=False)
class ImportedModel(ABC):
    """An adapter fills in these fields and implements `_run`."""

    # A copy in single precision, whose splits may lie a hair from the original's.
    is_converted: ClassVar[bool] = False

    name: str
    content: bytes  # The file, or nothing for an object.
    inputs: tuple[str, ...]
    named: bool  # False if the inputs are merely numbered.
    outputs: tuple[Output, ...]
    labels: tuple[Label, ...]
    notes: tuple[str, ...]
    # Inputs that it is known to take as categories, even if they hold numbers.
    categories: frozenset[str] = field(default=frozenset(), kw_only=True)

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
        return self.predict_all(table, [output])[:, 0]

    def predict_all(self, table: pd.DataFrame, names: Sequence[str]) -> Array:
        """A column for each of these outputs, which have the same source, from one run."""
        outputs, table = self._named(names), self._in_order(table)
        if len(table) == 0:
            return np.empty((0, len(outputs)))
        try:
            results = as_rows(self._run(table, outputs[0].source), len(table), outputs[0].width)
        except InputError:
            raise
        except Exception as error:  # The libraries have no error type of their own for this.
            blank = table.columns[table.isna().any()]
            hint = f" There are blanks in {listing(blank)}." if len(blank) else ""
            raise InputError(
                f"The model {quote(self.name)} failed: {first_line(error)}{hint}"
            ) from error
        return selected(results, outputs)

    def flat(self, output: Output) -> FlatModel:
        """Its own inputs are the features here, and come as the table."""
        raise BlackBoxError

    @abstractmethod
    def _run(self, table: pd.DataFrame, source: str) -> Any:
        """All that `source` gives for a table with at least one row, and `inputs` in order."""

    def _named(self, names: Sequence[str]) -> list[Output]:
        known = {output.name: output for output in self.outputs}
        for name in names:
            check_choice("The model's output", name, known)
        return [known[name] for name in names]

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        given = tuple(table.columns)
        if given == self.inputs:
            return table
        if len(given) != len(self.inputs) or set(given) != set(self.inputs):
            raise InputError(f"The model takes {listing(self.inputs)}; got {listing(given)}.")
        return table[list(self.inputs)]


def selected(results: Array, outputs: Sequence[Output]) -> Array:
    scores = np.column_stack([output.select(results) for output in outputs])
    scores = scores.astype(np.float32 if scores.dtype in ("f2", "f4") else np.float64)
    return scores if outputs[0].label is None else _clipped(scores, outputs[0].name)


def as_rows(result: Any, rows: int, width: int) -> Array:
    values = np.asarray(result)
    if values.size != rows * width:
        raise InputError(
            f"The model should give {width} for each row, but for {rows} rows it gave "
            f"values of shape {values.shape}."
        )
    return values.reshape(rows, width)


def numbered_inputs(count: int, stem: str = "input") -> tuple[str, ...]:
    if count > MAX_INPUTS:
        raise InputError(f"it takes {count:,} inputs, and the limit is {MAX_INPUTS:,}.")
    return tuple(f"{stem} {place + 1}" for place in range(count))


def probabilities(source: str, labels: Sequence[Label]) -> list[Output]:
    return [
        Output(f"probability of {label}", label, source=source, column=j, width=len(labels))
        for j, label in enumerate(labels)
    ]


def decisions(source: str, labels: Sequence[Label]) -> list[Output]:
    """For a classifier that has no probabilities."""
    return [Output(f"predicts {label}", label, source=source, is_decision=True) for label in labels]


def margin(source: str, label: Label, column: int = 0, width: int = 1) -> Output:
    return Output(f"score of {label}", source=source, column=column, width=width, margin_of=label)


def predictions(source: str, count: int, stem: str = "prediction") -> list[Output]:
    names = [stem] if count == 1 else [f"{stem} {j + 1}" for j in range(count)]
    return [Output(name, source=source, column=j, width=count) for j, name in enumerate(names)]


def first_line(error: Exception) -> str:
    """A library's message, cut to a line that fits in one of ours."""
    line = (str(error).strip() or type(error).__name__).splitlines()[0]
    return line[:400].rstrip(". ") + "."


def _clipped(scores: Array, output: str) -> Array:
    outside = (scores < -PROBABILITY_SLACK) | (scores > 1 + PROBABILITY_SLACK)
    if outside.any():
        raise InputError(
            f"The model's {quote(output)} came to {scores[outside][0]:g}, which is no "
            "probability. Export the model with probabilities, not raw scores."
        )
    return scores.clip(0, 1)

"""A model that is scored by calling its own library."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.imported_model import Array, ImportedModel, Output, numbered_inputs
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.flat import FlatModel
from ceils_core.table.encoding import with_columns
from ceils_core.types import Label

Method = Callable[[pd.DataFrame], Any]


@dataclass(frozen=True, eq=False, repr=False)
class LiveModel(ImportedModel):
    """`methods` are by the source of an output. "predict" gives a classifier's own decisions.

    `export` writes the model as a file that we can read. If that `becomes_arrays`, the file is
    scored in place of the model, once it has been seen to give the same scores.
    `doubts` says what it may misread in some rows, which have its inputs as columns.
    """

    methods: Mapping[str, Method]
    export: Callable[[], bytes | None] | None = None
    becomes_arrays: bool = False
    doubts: Callable[[pd.DataFrame], list[str]] | None = None
    form: Callable[[Output], FlatModel] | None = None

    def flat(self, output: Output) -> FlatModel:
        return self.form(output) if self.form else super().flat(output)

    def predict_all(self, table: pd.DataFrame, names: Sequence[str]) -> Array:
        """The caller's errors and numbers pass as they are, since the caller can look into them."""
        outputs = [next(x for x in self.outputs if x.name == name) for name in names]
        results, width = np.asarray(self._run(table, outputs[0].source)), outputs[0].width
        is_usable = outputs[0].is_decision or results.dtype.kind in "biuf"
        if results.size != len(table) * width or not is_usable:
            count = "one number" if width == 1 else f"{width} numbers"
            raise InputError(
                f"The model must give {count} a row; for {len(table)} rows it gave "
                f"{results.dtype} values of shape {results.shape}."
            )
        return np.column_stack([x.select(results.reshape(-1, width)) for x in outputs])

    def _run(self, table: pd.DataFrame, source: str) -> Any:
        return self.methods[source](table)


def live(
    kind: str,
    inputs: Sequence[str] | int,
    outputs: Sequence[Output],
    methods: Mapping[str, Method],
    labels: Sequence[Label] | None = None,
    **options: Any,
) -> LiveModel:
    """`inputs` are their names, or else how many there are."""
    if labels is None:
        labels = list(dict.fromkeys(x.label for x in outputs if x.label is not None))
    return LiveModel(
        name=kind,
        content=b"",
        inputs=numbered_inputs(inputs) if isinstance(inputs, int) else tuple(inputs),
        named=not isinstance(inputs, int),
        outputs=tuple(outputs),
        labels=tuple(labels),
        notes=(),
        methods=methods,
        **options,
    )


def per_label(method: Method) -> Method:
    """For a method that, given two labels, returns only the second's probability."""

    def both(table: pd.DataFrame) -> Array:
        chances = np.asarray(method(table)).reshape(len(table), -1)
        return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances

    return both


def text_as_categories(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({name: "category" for name in table if table[name].dtype.kind in "OU"})


def with_only_categories(table: pd.DataFrame, categories: Collection[str]) -> pd.DataFrame:
    """Other categories become their numbers, where a booster would take their codes."""
    numbers = {
        name: cast(table[name], np.dtype(float))
        for name in table
        if name not in categories and table[name].dtype.kind in "OU"
    }
    return with_columns(table, numbers).astype(dict.fromkeys(categories, "category"))


def not_fitted(model: Any) -> InputError:
    return InputError(f"The {type(model).__name__} is not fitted. Fit it first.")

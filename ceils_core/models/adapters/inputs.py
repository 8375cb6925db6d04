"""Fitting a table's columns to a model's inputs, by name and by type."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.imported_model import Array
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.types import Label


def match_inputs(inputs: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """The column for each input whose name leaves no doubt. Closer spellings are paired first."""
    matched: dict[str, str] = {}
    for spelling in (str, _as_exported, _letters_and_digits):
        unmatched = _grouped((name for name in inputs if name not in matched), spelling)
        taken = set(matched.values())
        free = _grouped((name for name in columns if name not in taken), spelling)
        for key, names in unmatched.items():
            if key and len(names) == 1 and len(free[key]) == 1:
                matched[names[0]] = free[key][0]
    return {name: matched[name] for name in inputs if name in matched}


def match_indicators(
    inputs: Sequence[str], columns: Mapping[str, pd.Series]
) -> dict[str, tuple[str, Label]]:
    """The column and level for inputs such as "job_admin", which `pd.get_dummies` makes."""
    meanings = defaultdict(list)
    for name, cells in columns.items():
        stem = _letters_and_digits(str(name))
        if any(_letters_and_digits(x).startswith(stem) for x in inputs):
            levels = sorted_levels(cells)
            for level in levels if len(levels) <= MAX_LEVELS else ():
                meanings[f"{name}_{level}"].append((name, level))
    certain = {name: found[0] for name, found in meanings.items() if len(found) == 1}
    matched = {name: certain[x] for name, x in match_inputs(inputs, list(certain)).items()}
    counts = Counter(column for column, _ in matched.values())
    # Beside a number called "x", a lone "x_1" is more likely a column that the table lacks.
    return {x: y for x, y in matched.items() if counts[y[0]] > 1 or not is_numeric(columns[y[0]])}


def as_numpy(column: pd.Series) -> Array:
    """The values in a NumPy type, with NaN for blanks."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return column.to_numpy()
    if isinstance(column.dtype, pd.CategoricalDtype):
        return np.asarray(column)
    if column.dtype.kind in "biuf" and not column.hasnans:
        return column.to_numpy(dtype=column.dtype.numpy_dtype)
    return column.to_numpy(dtype=float if column.dtype.kind in "biuf" else object, na_value=np.nan)


def cast(column: pd.Series, dtype: np.dtype[Any]) -> Array:
    """The values as `dtype`, where `object` stands for text. It refuses to change a value."""
    values = as_numpy(column)
    if dtype.kind == "O":
        return _text(values)
    numbers = _numbers(column, values)
    with np.errstate(invalid="ignore", over="ignore"):
        converted = numbers.astype(dtype)
    if dtype.kind == "f":
        wanted, lost = f"numbers that fit in {dtype}", np.isinf(converted) & np.isfinite(numbers)
    else:
        wanted = "true or false" if dtype.kind == "b" else f"whole numbers ({dtype})"
        lost = converted != numbers
    if lost.any():
        raise _refusal(column, wanted, values[lost][0])
    return converted


def _grouped(names: Iterable[str], spelling: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[spelling(str(name))].append(name)
    return groups


def _as_exported(name: str) -> str:
    """skl2onnx's spelling: "Credit amount" is "Credit_amount", and "2nd job" is "_2nd_job"."""
    return re.sub(r"[^\w+]|^(?=[0-9])", "_", name)


def _letters_and_digits(name: str) -> str:
    # TensorFlow's exporter ends a name with ":0".
    return re.sub(r":0$|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _text(values: Array) -> Array:
    codes, levels = pd.factorize(values)
    # A blank among whole numbers turns them into floats, but the model knows "2", not "2.0".
    words = [str(int(v) if isinstance(v, float) and v.is_integer() else v) for v in levels.tolist()]
    # Blanks have the code -1, and "nan" is how skl2onnx spells a level that was blank in training.
    return np.array([*words, "nan"], dtype=object)[codes]


def _numbers(column: pd.Series, values: Array) -> Array:
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind != "O":
        raise _refusal(column, "numbers", column.iloc[0])
    numbers = pd.to_numeric(values, errors="coerce")
    unread = pd.isna(numbers) & ~pd.isna(values)
    if unread.any():
        raise _refusal(column, "numbers", values[unread][0])
    return np.asarray(numbers, dtype=float if numbers.dtype.kind == "O" else None)


def _refusal(column: pd.Series, wanted: str, value: Any) -> InputError:
    got = "a blank" if pd.isna(value) else quote(value)
    return InputError(f"The model's input {quote(column.name)} takes {wanted}; got {got}.")

"""Between the user's tables and the float64 matrices that everything is computed on."""

from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.columns import Feature, level_codes
from ceils_core.types import Floats, Label, Mask

TIMES = (date, time, timedelta, np.datetime64, np.timedelta64, pd.Period)


def check_columns(table: pd.DataFrame, names: Sequence[str]) -> None:
    if absent := [name for name in names if name not in table.columns]:
        raise InputError(f"The rows have no column named {listing(absent)}.")
    if repeated := [name for name in table.columns[table.columns.duplicated()] if name in names]:
        raise InputError(f"More than one column is named {listing(repeated)}. Rename one.")


def encode(features: Sequence[Feature], table: pd.DataFrame) -> Floats:
    """One column a feature. A blank, or a value that the feature can't hold, becomes NaN."""
    check_columns(table, [feature.name for feature in features])
    values = np.empty((len(table), len(features)))
    for position, feature in enumerate(features):
        cells = table[feature.name]
        if feature.is_category:
            values[:, position] = level_codes(cells, feature.levels)
        elif isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "iuf":
            values[:, position] = cells.to_numpy()
        else:
            _check_no_times(cells)
            numbers = pd.to_numeric(cells, errors="coerce")
            values[:, position] = numbers.to_numpy(dtype=float, na_value=np.nan)
    values[np.isinf(values)] = np.nan
    return values


def _check_no_times(cells: pd.Series) -> None:
    """pandas would turn them into counts of nanoseconds."""
    if cells.dtype.kind in "iufb":
        return
    if cells.dtype.kind in "mM" or any(isinstance(cell, TIMES) for cell in cells.dropna()):
        raise InputError(
            f"Column {quote(cells.name)} holds dates or durations, but the feature is a number. "
            "Turn it into the numbers that were fitted, such as an age or a count of days."
        )


def gaps_in(features: Sequence[Feature], values: Floats) -> Mask:
    """The cells that hold no amount or level: blanks, and special codes."""
    gaps: Mask = np.isnan(values)
    for j, feature in enumerate(features):
        for code in feature.special:
            gaps[:, j] |= values[:, j] == code
    return gaps


def with_typical(features: Sequence[Feature], values: Floats) -> Floats:
    """An equation needs some value for a gap, even where the decision model doesn't."""
    return np.where(gaps_in(features, values), [feature.typical for feature in features], values)


def explain_gap(feature: Feature, cell: Label) -> str:
    """Why `encode` made NaN of this cell."""
    if pd.isna(cell):
        return f"{quote(feature.name)} is blank."
    if feature.special and cell in feature.special:
        return f"{quote(feature.name)} holds the code {cell:g}."
    fault = "a level not seen in the data" if feature.is_category else "not a finite number"
    return f"{quote(feature.name)} is {quote(cell)}, which is {fault}."


def decode(
    features: Sequence[Feature], values: Floats, like: pd.DataFrame | None = None
) -> pd.DataFrame:
    """The user's labels and units. `like` is a table whose index and dtypes are to be kept."""
    columns = {}
    for feature, codes in zip(features, values.T, strict=True):
        dtype = feature.dtype if like is None else like[feature.name].dtype
        decoded = _labels(feature, codes, dtype) if feature.is_category else _numbers(codes, dtype)
        columns[feature.name] = decoded
    table = pd.DataFrame(columns)
    return table if like is None else table.set_axis(like.index)


def _numbers(numbers: Floats, dtype: Any) -> Any:
    """In the user's dtype, if that loses nothing."""
    if dtype.kind not in "iuf":
        return numbers
    blank = np.isnan(numbers) & hasattr(dtype, "numpy_dtype")  # Only nullable types hold a blank.
    with np.errstate(invalid="ignore", over="ignore"):
        cast = np.where(blank, 0, numbers).astype(getattr(dtype, "numpy_dtype", dtype))
    if not ((cast == numbers) | blank).all():
        return numbers
    if isinstance(dtype, np.dtype):
        return cast
    return pd.Series(cast, dtype=dtype).mask(blank) if blank.any() else pd.Series(cast, dtype=dtype)


def _labels(feature: Feature, codes: Floats, dtype: Any) -> pd.Series:
    blank = np.isnan(codes)
    ranks = np.rint(np.where(blank, 0, codes)).astype(np.intp).clip(0, len(feature.levels) - 1)
    levels = _typed_levels(feature.levels, dtype)
    labels = pd.Series(levels.array.take(ranks), dtype=levels.dtype)
    return labels.mask(blank) if blank.any() else labels


def _typed_levels(levels: tuple[Label, ...], dtype: Any) -> pd.Series:
    """The levels in the user's dtype, if that loses nothing."""
    plain = pd.Series(levels)
    if isinstance(dtype, pd.CategoricalDtype) and not plain.isin(dtype.categories).all():
        return plain
    try:
        cast = plain.astype(dtype)
    except (TypeError, ValueError):
        return plain
    return cast if list(cast) == list(levels) else plain


def with_columns(table: pd.DataFrame, columns: dict[Any, Any]) -> pd.DataFrame:
    """As `DataFrame.assign`, which can't take a column that is called "self"."""
    table = table.copy()
    for name, cells in columns.items():
        table[name] = cells
    return table

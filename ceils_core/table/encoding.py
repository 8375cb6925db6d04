"""Between the user's tables and the float64 matrices that everything is computed on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.columns import Feature, level_codes
from ceils_core.types import Floats, Label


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
        else:
            numbers = pd.to_numeric(cells, errors="coerce")
            values[:, position] = numbers.to_numpy(dtype=float, na_value=np.nan)
    values[np.isinf(values)] = np.nan
    return values


def explain_gap(feature: Feature, cell: Label) -> str:
    """Why `encode` made NaN of this cell."""
    if pd.isna(cell):
        return f"{quote(feature.name)} is blank."
    fault = "a level not seen in the data" if feature.is_category else "not a finite number"
    return f"{quote(feature.name)} is {quote(cell)}, which is {fault}."


def decode(features: Sequence[Feature], values: Floats, like: Any = None) -> pd.DataFrame:
    """The user's labels and units. `like` is a table whose index and dtypes are to be kept."""
    table = pd.DataFrame(
        {
            feature.name: _decode_column(
                feature, values[:, position], (feature if like is None else like[feature.name]).dtype
            )
            for position, feature in enumerate(features)
        }
    )
    return table if like is None else table.set_axis(like.index)


def _decode_column(feature: Feature, codes: Floats, dtype: Any) -> pd.Series:
    if not feature.is_category:
        return _cast_if_lossless(pd.Series(codes), dtype)
    blank = np.isnan(codes)
    ranks = np.rint(np.where(blank, 0, codes)).astype(np.intp).clip(0, len(feature.levels) - 1)
    labels = _cast_if_lossless(pd.Series(feature.levels), dtype).take(ranks).reset_index(drop=True)
    return labels.mask(blank) if blank.any() else labels


def _cast_if_lossless(values: pd.Series, dtype: Any) -> pd.Series:
    if values.dtype == dtype:
        return values
    if isinstance(dtype, pd.CategoricalDtype) and not values.isin(dtype.categories).all():
        return values
    try:
        cast = values.astype(dtype)
    except (TypeError, ValueError):
        return values
    filled = values.notna().to_numpy()
    same = np.array_equal(cast.notna(), filled) and np.array_equal(cast[filled], values[filled])
    return cast if same else values

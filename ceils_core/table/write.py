"""Tables as CSV in which text stays text when a spreadsheet opens it."""

from typing import Any

import pandas as pd

from ceils_core.table.columns import is_numeric
from ceils_core.table.read import NUMBER

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(table: pd.DataFrame) -> str:
    """CSV with the index as its first column, and every number to the last digit."""
    flat = table.reset_index(allow_duplicates=True)
    cells = [values if is_numeric(values) else values.map(_inert) for _, values in flat.items()]
    header = [_inert(name) for name in flat.columns]
    text: str = pd.concat(cells, axis=1).to_csv(
        index=False, header=header, lineterminator="\n", float_format=_shortest
    )
    return text


def _inert(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _shortest(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")

"""Tables as CSV and Excel, in which text stays text when a spreadsheet opens it."""

import io
import math
from datetime import date
from itertools import chain
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from ceils_core.errors import InputError, quote
from ceils_core.table.columns import is_numeric
from ceils_core.table.io.numbers import NUMBER, shortest

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384
TOO_LONG = -2  # What XlsxWriter returns for a text that no cell can hold.
DATE_FORMAT = "yyyy-mm-dd hh:mm:ss"
EXCEL_WHOLE = 10**15  # Excel keeps 15 digits.


def to_csv(table: pd.DataFrame, *, with_header: bool = True) -> str:
    """CSV with the index as its first column, and every number to the last digit."""
    flat = table.reset_index(allow_duplicates=True)
    cells = [values if is_numeric(values) else values.map(_inert) for _, values in flat.items()]
    header = [_inert(name) for name in flat.columns]
    text: str = pd.concat(cells, axis=1).to_csv(
        index=False, header=with_header and header, lineterminator="\n", float_format=shortest
    )
    return text


def to_excel(table: pd.DataFrame) -> bytes:
    """A workbook with one sheet, laid out as `to_csv` does."""
    flat = table.reset_index(allow_duplicates=True)
    if len(flat) >= SHEET_ROWS or flat.shape[1] > SHEET_COLUMNS:
        raise InputError(
            f"An Excel sheet holds {SHEET_ROWS - 1:,} rows and {SHEET_COLUMNS:,} columns, and this "
            f"table has {len(flat):,} and {flat.shape[1]:,}. Export it as CSV."
        )
    file = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": DATE_FORMAT}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(flat.columns):
            sheet.set_column(column, column, min(max(len(str(name)) + 2, 18), 40))
        rows = chain([map(str, flat.columns)], flat.itertuples(index=False, name=None))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                if _write_cell(sheet, row, column, cell) == TOO_LONG:
                    raise InputError(
                        "An Excel cell holds 32,767 characters, and column "
                        f"{quote(str(flat.columns[column])[:60])} has a longer text. "
                        "Export the table as CSV."
                    )
    return file.getvalue()


class _AllDigits(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return shortest(self)


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> int:
    if pd.isna(cell) is True or (isinstance(cell, str) and not cell):
        return 0
    if isinstance(cell, bool | np.bool_):
        return sheet.write_boolean(row, column, bool(cell))
    if isinstance(cell, Real) and _fits_excel(cell):
        return sheet.write_number(row, column, _AllDigits(cell))
    if isinstance(cell, date) and cell.year > 1900:  # Excel's calendar is wrong or absent before.
        return sheet.write_datetime(row, column, cell)
    if (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text)


def _fits_excel(number: Real) -> bool:
    return abs(int(number)) < EXCEL_WHOLE if isinstance(number, Integral) else math.isfinite(number)


def _inert(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(cell):
        return "'" + cell
    return cell

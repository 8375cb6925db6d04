"""Tables as CSV and Excel, in which text stays text when a spreadsheet opens it."""

import io
import math
from datetime import date
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter

from ceils_core.errors import InputError, quote
from ceils_core.table.columns import is_numeric
from ceils_core.table.io.numbers import NUMBER

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
DATE_FORMAT = "yyyy-mm-dd hh:mm:ss"
EXCEL_WHOLE = 10**15  # Excel keeps 15 digits.


def to_csv(table: pd.DataFrame, *, with_header: bool = True) -> str:
    """CSV with the index as its first column, and every number to the last digit."""
    flat = table.reset_index(allow_duplicates=True)
    cells = [values if is_numeric(values) else values.map(_inert) for _, values in flat.items()]
    header = [_inert(name) for name in flat.columns]
    text: str = pd.concat(cells, axis=1).to_csv(
        index=False, header=with_header and header, lineterminator="\n", float_format=_shortest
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
    _check_lengths(flat)
    file = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": DATE_FORMAT}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(flat.columns):
            sheet.set_column(column, column, min(max(len(str(name)) + 2, 18), 40))
            _write_cell(sheet, 0, column, str(name))
        for row, cells in enumerate(flat.itertuples(index=False, name=None), start=1):
            for column, cell in enumerate(cells):
                _write_cell(sheet, row, column, cell)
    return file.getvalue()


class _AllDigits(float):
    """XlsxWriter formats numbers to 16 digits, and some need 17 to come back the same."""

    def __format__(self, _: str) -> str:
        return _shortest(self)


def _check_lengths(table: pd.DataFrame) -> None:
    for name, values in table.items():
        cells = [name] if is_numeric(values) else [name, *values]
        if any(isinstance(cell, str) and len(cell) > CELL_CHARACTERS for cell in cells):
            raise InputError(
                f"An Excel cell holds {CELL_CHARACTERS:,} characters, and column "
                f"{quote(str(name)[:60])} has a longer text. Export the table as CSV."
            )


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if pd.isna(cell) is True or (isinstance(cell, str) and not cell):
        return
    if isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, column, bool(cell))
    elif isinstance(cell, Real) and _fits_excel(cell):
        sheet.write_number(row, column, _AllDigits(cell))
    elif isinstance(cell, date) and cell.year > 1900:  # Excel's calendar is wrong or absent before.
        sheet.write_datetime(row, column, cell)
    elif (text := str(cell)).startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(row, column, text)


def _fits_excel(number: Real) -> bool:
    return abs(int(number)) < EXCEL_WHOLE if isinstance(number, Integral) else math.isfinite(number)


def _inert(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) and not NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def _shortest(number: float) -> str:
    return repr(float(number) + 0.0).removesuffix(".0")

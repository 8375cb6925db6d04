"""A workbook's sheet as a grid of cells."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.etree import ElementTree
from zipfile import ZipFile

import pandas as pd
from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ceils_core.errors import InputError, check_choice, quote
from ceils_core.table.io import limits
from ceils_core.table.io.isolation import run_isolated

ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
# The address of a cell that holds something. One that is only formatted closes with "/>".
ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>/]*>""")
CHUNK = 2**22


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, OLD_EXCEL))


def sheet_names(content: bytes) -> tuple[str, ...]:
    """No names for a file that can't be opened as a workbook."""
    with suppress(InputError), _opened(content, "The file") as book:
        return _worksheets(book)
    return ()


def read_grid(content: bytes, name: str, sheet: str | None) -> tuple[pd.DataFrame, str, list[str]]:
    """A sheet's cells by row number, its name, and the names of the other sheets.

    With no `sheet`, it is the first that could hold a table, a hidden one only as a last resort.
    """
    with _opened(content, name) as book:
        sheets = _worksheets(book)
        if sheet is not None:
            check_choice("The sheet", sheet, sheets)
        shown = {s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible}
        choices = sorted(sheets, key=lambda s: s not in shown) if sheet is None else [sheet]
        found = None
        for choice in choices:
            if _is_xlsx(content):
                _check_extent(ZipFile(io.BytesIO(content)), name, choice)
            else:
                run_isolated("try_workbook", content, name, sheet=choice)
            cells = book.get_sheet_by_name(choice)
            if cells.height > 1 and cells.width > 1:
                found = cells
                break
            if cells.height and found is None:
                found = cells  # Such as a cover sheet, which gives way to a later table.
        if found is None:
            raise InputError(f"{name if sheet is None else f'Sheet {quote(sheet)}'} is empty.")
        return _grid(found, name), found.name, [other for other in sheets if other != found.name]


@contextmanager
def _opened(content: bytes, name: str) -> Iterator[CalamineWorkbook]:
    try:
        if content.startswith(ZIP):
            _check_archive(ZipFile(io.BytesIO(content)), name)
        if not _is_xlsx(content):  # Only in xlsx can a sheet's size be checked beforehand.
            run_isolated("try_workbook", content, name, sheet=None)
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            yield book
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except PasswordError as error:
        raise InputError(f"{name} has a password. Save a copy without one.") from error
    except BaseException as error:  # A panic in calamine is no Exception, and can't be imported.
        raise InputError(
            f"{name} is not a workbook, or is damaged ({error}). Save it again as Excel or CSV."
        ) from error


def _is_xlsx(content: bytes) -> bool:
    return content.startswith(ZIP) and "xl/workbook.xml" in ZipFile(io.BytesIO(content)).namelist()


def _worksheets(book: CalamineWorkbook) -> tuple[str, ...]:
    return tuple(s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet)


def _check_archive(archive: ZipFile, name: str) -> None:
    limits.check_unpacked_size(archive, name)
    # calamine reads on past a size that is declared falsely. zipfile stops, and finds a bad sum.
    if damaged := archive.testzip():
        raise ValueError(f"bad checksum in {damaged}")


def _check_extent(archive: ZipFile, name: str, sheet: str) -> None:
    """calamine sets aside room up to the farthest cell, and ends the process if there is none."""
    rows = columns = 0
    for path in _sheet_paths(archive, sheet):
        with archive.open(path) as xml:
            rest = b""
            while chunk := xml.read(CHUNK):
                if addresses := ADDRESS.findall(rest + chunk):
                    rows = max(rows, *map(int, {row for _, row in addresses}))
                    columns = max(columns, *map(_column_number, {name for name, _ in addresses}))
                rest = chunk[-200:]
                if rows * columns > limits.MAX_SHEET_CELLS:
                    raise InputError(
                        f"Sheet {quote(sheet)} of {name} reaches row {rows:,} and column "
                        f"{columns:,}, past the limit of {limits.MAX_SHEET_CELLS:,} cells in a "
                        "sheet. Delete any stray cells, or save the table as CSV or Parquet."
                    )


def _sheet_paths(archive: ZipFile, sheet: str) -> list[str]:
    """Where an xlsx file keeps the sheet."""
    book, links = (
        ElementTree.fromstring(archive.read(path))
        for path in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    entries = [entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet]
    ids = {value for entry in entries for key, value in entry.items() if key.endswith("}id")}
    targets = [link.get("Target", "") for link in links if link.get("Id") in ids]
    return ["xl/" + target.removeprefix("/").removeprefix("xl/") for target in targets]


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**place for place, code in enumerate(letters.upper()[::-1]))


def _grid(sheet: CalamineSheet, name: str) -> pd.DataFrame:
    limits.check_shape(sheet.height, sheet.width, name)
    rows = {}
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if row.count("") < len(row):
            cells = [cell.strip() if isinstance(cell, str) else cell for cell in row]
            if cells.count("") < len(cells):
                rows[number] = cells
    if not rows:
        raise InputError(f"Sheet {quote(sheet.name)} is empty.")
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="row"), dtype=object)

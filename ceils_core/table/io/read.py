"""Tables from CSV, TSV, Excel and Parquet files, which are told apart by their content."""

from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd
import pyarrow as pa

from ceils_core.errors import InputError, check_choice, check_whole, listing, quote
from ceils_core.table.io import delimited, parquet, workbook
from ceils_core.table.io.cells import marks_shown, parse_cells, spell
from ceils_core.table.io.layout import find_table, unique_names
from ceils_core.table.io.limits import MAX_BYTES, MAX_ROWS, MAX_UNPACKED, check_shape, check_size
from ceils_core.table.io.numbers import MARKS, SIGNS
from ceils_core.table.io.parquet import read_parquet
from ceils_core.table.io.text import find_encoding, read_bytes, source_name
from ceils_core.types import Source

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "MAX_UNPACKED",
    "Loaded",
    "Reading",
    "file_format",
    "load_table",
    "parse_cells",
    "read_parquet",
    "read_table",
    "sheet_names",
]

Format = Literal["text", "excel", "parquet"]
# What each format is called, and the options that it has no use for.
FORMATS = {
    "text": ("a text file", ["sheet"]),
    "excel": ("a workbook", ["encoding", "separator"]),
    "parquet": ("a Parquet file", ["sheet", "encoding", "separator", "header"]),
}


@dataclass(frozen=True)
class Reading:
    """How to read a file. Whatever is None is worked out.

    `header` is the line or sheet row with the columns' names, counted from 1; 0 means none.
    """

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None


@dataclass(frozen=True)
class Loaded:
    """A table, how it was read, and what was skipped or assumed on the way.

    `repeated` lists headers that occur more than once. Their columns become "a (1)", "a (2)".
    """

    frame: pd.DataFrame
    format: Format
    reading: Reading
    sheets: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    repeated: tuple[str, ...] = ()


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file, from a path or an open binary file.

    Options that are left out are worked out. `decimal` is "." or ",". `header` is the line or
    sheet row with the columns' names, counted from 1, or 0 if there is none.
    """
    reading = Reading(sheet, encoding, separator, decimal, header)
    return load_table(read_bytes(source, MAX_BYTES), source_name(source), reading).frame


def load_table(content: bytes, name: str, reading: Reading = Reading()) -> Loaded:
    check_size(len(content), name, MAX_BYTES)
    kind = file_format(content)
    reading = _checked(reading, kind, name)
    sheets: tuple[str, ...] = ()
    if kind == "parquet":
        columns, notes = parquet.read_columns(content, name)
    elif kind == "excel":
        grid, sheet, sheets = workbook.read_grid(content, name, reading.sheet)
        columns, reading, notes = _columns(grid, name, replace(reading, sheet=sheet), "row")
        if others := [other for other in sheets if other != sheet]:
            notes.insert(0, f"Read sheet {quote(sheet)}, and not {listing(others)}.")
    else:
        columns, reading, notes = _text_columns(content, name, reading)
    check_shape(len(columns[0]), len(columns), name)
    names, repeated = unique_names([column.name for column in columns])
    if repeated:
        notes.append(f"Numbered the columns that share a name: {listing(repeated)}.")
    if reading.decimal is None:
        decimal, assumed = _find_decimal(columns, reading.separator == "," or kind == "parquet")
        reading, notes = replace(reading, decimal=decimal), notes + assumed
    typed = {}
    for title in names:
        # Popped, so that each column's text is freed as soon as it is typed.
        cells = columns.pop(0).rename(title).reset_index(drop=True)
        is_ordered = isinstance(cells.dtype, pd.CategoricalDtype)
        typed[title] = cells if is_ordered else parse_cells(cells, reading.decimal)
        notes += _sign_note(cells, typed[title])
    frame = pd.DataFrame(typed)
    pa.default_memory_pool().release_unused()
    return Loaded(frame, kind, reading, sheets, tuple(notes), repeated)


def sheet_names(content: bytes) -> tuple[str, ...]:
    """A workbook's sheets. None for any other file, or for a workbook that can't be opened."""
    try:
        return workbook.list_sheets(content, "The file") if workbook.is_workbook(content) else ()
    except InputError:
        return ()


def file_format(content: bytes) -> Format:
    if workbook.is_workbook(content):
        return "excel"
    return "parquet" if parquet.is_parquet(content) else "text"


def _checked(reading: Reading, kind: Format, name: str) -> Reading:
    description, useless = FORMATS[kind]
    for option in useless:
        if getattr(reading, option) is not None:
            raise InputError(f"{name} is {description}, which has no {option} to choose.")
    if reading.decimal is not None:
        check_choice("The decimal mark", reading.decimal, MARKS)
    if reading.header is None:
        return reading
    return replace(reading, header=check_whole("The header line", reading.header, 0))


def _text_columns(
    content: bytes, name: str, reading: Reading
) -> tuple[list[pd.Series], Reading, list[str]]:
    chosen = reading.encoding
    encoding = delimited.standard_encoding(
        find_encoding(content, name) if chosen is None else chosen
    )
    grid, separator = delimited.read_grid(content, name, encoding, reading.separator)
    reading = replace(reading, encoding=encoding, separator=separator)
    columns, reading, notes = _columns(grid, name, reading, "line")
    if chosen is None and not encoding.startswith("utf"):
        notes.insert(0, f"Took the encoding to be {encoding}. If letters look wrong, choose it.")
    return columns, reading, notes


def _columns(
    grid: pd.DataFrame, name: str, reading: Reading, unit: str
) -> tuple[list[pd.Series], Reading, list[str]]:
    layout = find_table(grid, name, reading.header, unit)
    columns = [cells for _, cells in layout.cells.items()]
    return columns, replace(reading, header=layout.header), layout.notes


def _find_decimal(columns: list[pd.Series], expect_point: bool) -> tuple[str | None, list[str]]:
    """The file's decimal mark. With None, each column has to show its own."""
    proven, doubtful = marks_shown(columns)
    if len(proven) > 1:
        return None, ["Some numbers have a decimal point and others a decimal comma."]
    if proven:
        return proven.pop(), []
    if expect_point and doubtful == {"."}:
        return ".", ["Took the point in numbers such as 1.200 for a decimal point."]
    return None, []


def _sign_note(cells: pd.Series, values: pd.Series) -> list[str]:
    if values.dtype.kind not in "if" or (row := values.first_valid_index()) is None:
        return []
    if set(text := spell(cells[row])).isdisjoint(SIGNS):
        return []
    return [f"In column {quote(cells.name)}, read {quote(text)} as {spell(values[row])}."]

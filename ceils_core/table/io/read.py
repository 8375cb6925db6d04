"""Tables from files in any of the formats, which are told apart by their content.

A new format is a function that gives its `Columns`, an entry in `FORMATS`, and a line in
`file_format`. Naming and typing the columns is the same for all.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import NamedTuple, TextIO, TypeAlias

import pandas as pd
import pyarrow as pa

from ceils_core.errors import InputError, check_choice, check_whole, listing, quote
from ceils_core.table.io import arff, delimited, labelled, limits, parquet, workbook
from ceils_core.table.io.body import find_table
from ceils_core.table.io.cells import find_decimal, parse_cells, sign_notes
from ceils_core.table.io.header import unique_names
from ceils_core.table.io.notes import Doubt
from ceils_core.table.io.numbers import MARKS
from ceils_core.table.io.text import open_text, read_bytes, source_name
from ceils_core.types import Source


@dataclass(frozen=True)
class Reading:
    """The options of `read_table`. Whatever is None is worked out."""

    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: int | None = None


@dataclass(frozen=True)
class Loaded:
    """A table, how it was read, what was skipped or assumed, and which headers were repeated."""

    frame: pd.DataFrame
    format: str
    reading: Reading
    notes: tuple[str, ...]
    repeated: tuple[str, ...]


# Each column's cells under its title, the options that were used, and notes for the user.
Columns: TypeAlias = tuple[list[pd.Series], Reading, list[str]]


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
) -> pd.DataFrame:
    r"""Read a table from a CSV, TSV, Excel, Parquet, ARFF, SPSS or Stata file.

    The format is told from the file's content, and options that are left out are worked out.
    A title above the table, a row of units, empty rows and totals at the end are skipped.

    Parameters
    ----------
    source : str, path-like or file object
        A path, or a file that is open for reading bytes. It may hold up to 200 MB,
        2,000,000 rows and 2,000 columns.
    sheet : str, optional
        The name of a workbook's sheet. By default, the first visible one that holds a table.
    encoding : str, optional
        A text file's encoding. Unicode is detected. Otherwise it is guessed among Windows'
        Western, Cyrillic, Japanese, Chinese and Korean, which can go wrong if few letters are
        outside ASCII. Any other, such as ``"cp1250"``, must be given.
    separator : str, optional
        The character between a text file's cells. Commas, tabs, semicolons, bars and spaces
        are detected.
    decimal : {".", ","}, optional
        The decimal mark. By default, the one that the file's numbers show.
    header : int, optional
        The line or sheet row with the columns' names, counted from 1, or 0 if there is none.

    Returns
    -------
    pandas.DataFrame
        A column holds numbers, truth values or dates if all its cells do, and text otherwise.
        One whose labels are declared in an ARFF, SPSS or Stata file is a category.

    Raises
    ------
    InputError
        If the file is missing, damaged or past a limit, if an option doesn't apply to it, or if
        its decimal mark or header is ambiguous. The message names the cause.

    Warns
    -----
    UserWarning
        If the encoding is a guess, a row that may be a total is kept, a column is left out, or
        the numbers have both decimal marks.

    Examples
    --------
    >>> import ceils_core as ceils
    >>> from io import BytesIO
    >>> ceils.read_table(BytesIO(b"Loans in May\n\nname;debt\nAnna;1.200,5\nBen;950\n"))
       name    debt
    0  Anna  1200.5
    1   Ben   950.0

    On its own, ``1.200`` could mean two different numbers, so the decimal mark must be given.

    >>> ceils.read_table(BytesIO(b"name;debt\nAnna;1.200\n"), decimal=",")
       name  debt
    0  Anna  1200
    """
    reading = Reading(sheet, encoding, separator, decimal, header)
    loaded = load_table(read_bytes(source, limits.MAX_BYTES), source_name(source), reading)
    for note in loaded.notes:
        if isinstance(note, Doubt):
            warnings.warn(str(note), stacklevel=2)
    return loaded.frame


def load_table(content: bytes, name: str, reading: Reading = Reading()) -> Loaded:
    limits.check_size(len(content), name, limits.MAX_BYTES)
    kind = file_format(content)
    read_columns, description, options = FORMATS[kind]
    for option, value in asdict(reading).items():
        if value is not None and option not in options:
            raise InputError(f"{name} is {description}, which has no {option} to choose.")
    if reading.decimal is not None:
        check_choice("The decimal mark", reading.decimal, MARKS)
    if reading.header is not None:
        reading = replace(reading, header=check_whole("The header line", reading.header, 0))

    columns, reading, notes = read_columns(content, name, reading)
    limits.check_shape(len(columns[0]), len(columns), name)
    names, repeated = unique_names([column.name for column in columns])
    if repeated:
        notes.append(f"Numbered the columns that share a name: {listing(repeated)}.")
    if reading.decimal is None:
        decimal, assumed = find_decimal(
            columns, reading.separator == "," or "header" not in options
        )
        reading, notes = replace(reading, decimal=decimal), notes + assumed
    typed = {}
    for title in names:
        # Popped, so that each column's text is freed as soon as it is typed.
        cells = columns.pop(0).rename(title).reset_index(drop=True)
        is_category = isinstance(cells.dtype, pd.CategoricalDtype)
        typed[title] = cells if is_category else parse_cells(cells, reading.decimal)
        notes += sign_notes(cells, typed[title])
    frame = pd.DataFrame(typed)
    pa.default_memory_pool().release_unused()
    return Loaded(frame, kind, reading, tuple(notes), repeated)


def file_format(content: bytes) -> str:
    if workbook.is_workbook(content):
        return "excel"
    signatures = {"spss": labelled.SPSS, "stata": labelled.STATA, "arff": arff.SIGNATURE}
    for kind, signature in signatures.items():
        if signature.match(content):
            return kind
    return "parquet" if parquet.is_parquet(content) else "text"


@contextmanager
def _decoded(content: bytes, name: str, reading: Reading) -> Iterator[tuple[TextIO, list[str]]]:
    """The text, and a note if its encoding is a guess."""
    if max(content.count(b"\n"), content.count(b"\r")) > limits.MAX_LINES:
        raise InputError(f"{name} has more than the limit of {limits.MAX_ROWS:,} rows.")
    try:
        text = open_text(content, name, reading.encoding)
        note = f"Took the encoding to be {text.encoding}. If letters look wrong, choose it."
        is_guess = reading.encoding is None and not text.encoding.startswith("utf")
        yield text, [Doubt(note)] * is_guess
    except UnicodeError as error:
        expected = reading.encoding or "one known encoding"
        raise InputError(f"{name} is not written in {expected}. Choose the encoding.") from error


def _text_columns(content: bytes, name: str, reading: Reading) -> Columns:
    with _decoded(content, name, reading) as (text, guessed):
        grid, separator = delimited.read_grid(text, name, reading.separator)
    columns, header, notes = find_table(grid, name, reading.header)
    used = replace(reading, encoding=text.encoding, separator=separator, header=header)
    return columns, used, guessed + notes


def _arff_columns(content: bytes, name: str, reading: Reading) -> Columns:
    with _decoded(content, name, reading) as (text, guessed):
        return arff.read_columns(text, name), replace(reading, encoding=text.encoding), guessed


def _labelled_columns(kind: str, content: bytes, name: str, reading: Reading) -> Columns:
    columns, notes = labelled.read_columns(content, name, kind)
    return columns, reading, notes


def _excel_columns(content: bytes, name: str, reading: Reading) -> Columns:
    grid, sheet, others = workbook.read_grid(content, name, reading.sheet)
    columns, header, notes = find_table(grid, name, reading.header)
    if others:
        notes.insert(0, f"Read sheet {quote(sheet)}, and not {listing(others)}.")
    return columns, replace(reading, sheet=sheet, header=header), notes


def _parquet_columns(content: bytes, name: str, reading: Reading) -> Columns:
    columns, notes = parquet.read_columns(content, name)
    return columns, reading, notes


class Format(NamedTuple):
    """A format's reader, what a message calls it, and the options that apply to it."""

    read: Callable[[bytes, str, Reading], Columns]
    description: str
    options: set[str]


FORMATS = {
    "text": Format(_text_columns, "a text file", {"encoding", "separator", "decimal", "header"}),
    "excel": Format(_excel_columns, "a workbook", {"sheet", "decimal", "header"}),
    "parquet": Format(_parquet_columns, "a Parquet file", {"decimal"}),
    "arff": Format(_arff_columns, "an ARFF file", {"encoding", "decimal"}),
    "spss": Format(partial(_labelled_columns, "spss"), "an SPSS file", {"decimal"}),
    "stata": Format(partial(_labelled_columns, "stata"), "a Stata file", {"decimal"}),
}

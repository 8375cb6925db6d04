"""CSV and TSV text as a grid of cells.

Arrow splits a block of lines that all have the same width, which is nearly every block. The csv
module, five times slower, splits the others: titles, footers, padded quotes and multi-line cells.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, tee, zip_longest
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv

from ceils_core.errors import InputError, quote
from ceils_core.table.io import limits, numbers
from ceils_core.table.io.body import MARGIN
from ceils_core.table.io.text import NOT_TEXT
from ceils_core.types import Indices

SEPARATORS = ",\t;|"
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE)
NUMBER = re.compile("|".join(map(numbers.pattern, numbers.MARKS)))
BLOCK = 2**20
SAMPLE_LINES = 200
MOST_WORDS = 3  # Lines of names rarely all have the same number of words, if that is more.
ALL_TEXT = {f"f{n}": pa.string() for n in range(limits.MAX_COLUMNS)}


def read_grid(text: TextIO, name: str, separator: str | None) -> tuple[pd.DataFrame, str]:
    """The trimmed cells by line number, with NA past the end of a short line, and the separator."""
    lines = text.readlines(BLOCK)
    declared = DECLARATION.match(lines[0]) if lines else None
    if separator is None:
        separator = declared[1] if declared else find_separator(lines, spaces=True)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(
            f"The separator must be one character, such as ',' or ';'; got {quote(separator)}."
        )
    if lines and lines[0].strip() and _lacks_first_name(lines[:SAMPLE_LINES], separator):
        lines[0] = f'""{separator}{lines[0]}'
    blocks, start, rows, width = [], 1, 0, 0
    while lines:
        if "\0" in "".join(lines):
            raise InputError(NOT_TEXT.format(name))
        limits.checked_line(max(lines, key=len), name)
        if columns := _split_even(lines, separator):
            starts, start = start + np.arange(len(lines)), start + len(lines)
        else:
            rest = (limits.checked_line(line, name) for line in text)
            columns, starts, start = _split_any(lines, rest, name, separator, start)
        limits.check_shape(0, len(columns), name)
        if block := _filled_rows(columns, starts):
            blocks.append(block)
            rows, width = rows + len(block), max(width, len(columns))
            limits.check_shape(rows - 2 * MARGIN, width, name)
        lines = text.readlines(BLOCK)
    if rows <= bool(declared):
        raise InputError(f"{name} is empty.")
    table = pa.concat_tables(blocks, promote_options="default")[bool(declared) :]
    grid = table.drop_columns("line").to_pandas(types_mapper=pd.ArrowDtype).rename(columns=int)
    return grid.set_axis(pd.Index(table["line"].to_numpy(), name="line")), separator


def find_separator(lines: list[str], *, spaces: bool) -> str:
    """The separator that splits most lines evenly, into cells that hold no other separator."""
    lines = [line.strip("\n ")[:10_000] for line in lines[:SAMPLE_LINES] if line.strip()]

    def fit(separator: str) -> float:
        rows = [next(csv.reader([line], delimiter=separator)) for line in lines]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if not widths:
            return 0
        [(width, count)] = widths.most_common(1)
        cells = [cell.strip() for row in rows if len(row) == width for cell in row]
        mixed = sum(
            not set(cell).isdisjoint(SEPARATORS) and not NUMBER.fullmatch(cell) for cell in cells
        )
        return count * (1 - 0.5 * mixed / len(cells))

    fits = {separator: fit(separator) for separator in SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    if lines and "," not in lines[0] and best == "," and all(map(NUMBER.fullmatch, lines[1:])):
        return ";" if fits[","] else ","  # One column, with decimal commas.
    return " " if spaces and fits[best] * 4 < len(lines) and _is_spaced(lines) else best


def _is_spaced(lines: list[str]) -> bool:
    """Whether spaces part cells, and not just the words of one column such as "New York"."""
    rows = _sample_rows(lines, " ")
    if len(widths := set(map(len, rows))) != 1 or widths == {1}:
        return _lacks_first_name(lines, " ")
    return (
        len(rows[0]) > MOST_WORDS
        or any('"' in line or "  " in line for line in lines)
        or any(NUMBER.fullmatch(cell) for row in rows for cell in row)
    )


def _lacks_first_name(lines: list[str], separator: str) -> bool:
    """R's write.table starts each row with its name, and puts nothing above those names."""
    if len(rows := _sample_rows(lines, separator)) < 2:
        return False
    header, *body = rows
    names = [row[0] for row in body]
    is_quoted = all(line.startswith('"') for line in lines if line.strip())
    is_counted = separator == " " and names == [str(n + 1) for n in range(len(body))]
    return (
        (is_quoted or is_counted)
        and {len(row) for row in body} == {len(header) + 1}
        and len(set(names)) == len(names)
        and any(row[-1] for row in body)
        and (separator == " " or lines[0].count('"') == 2 * len(header) > 2)
    )


def _sample_rows(lines: list[str], separator: str) -> list[list[str]]:
    trimmed = (line.strip("\n ") for line in lines if line.strip())
    try:
        return list(csv.reader(trimmed, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def read_records(
    lines: Iterable[str], name: str, separator: str, start: int = 1
) -> Iterator[tuple[range, list[str]]]:
    """The numbers of the lines that each record takes, and its cells."""
    # The last empty line makes a quote that is left open at the very end span lines too.
    source, copy = tee(chain(lines, ["\n"]))
    reader, taken = csv.reader(source, delimiter=separator, skipinitialspace=True), 0
    try:
        for cells in reader:
            if len(own := list(islice(copy, reader.line_num - taken))) > 1:
                # A stray quote swallows the lines below it. Only strict parsing tells that from
                # a cell with line breaks, but it also refuses a space after a closing quote.
                next(csv.reader(own, reader.dialect, strict=True))
            yield range(start + taken, start + reader.line_num), cells
            taken = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"Line {start + taken} of {name} has a double quote that is left open, or text after "
            f"a closing one ({error})."
        ) from error


def _split_even(lines: list[str], separator: str) -> list[pa.Array]:
    """No columns, unless each line is one record of the same width."""
    block = "".join(lines).removesuffix("\n") + "\n"
    pads_a_quote = ' "' in block and re.search(f'[\n{re.escape(separator)}] +"', "\n" + block)
    if separator == " " or not separator.isascii() or pads_a_quote:
        return []
    with suppress(pa.ArrowInvalid):
        table = read_csv(
            pa.BufferReader(block.encode()),
            ReadOptions(use_threads=False, block_size=8 * BLOCK, autogenerate_column_names=True),
            ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            ConvertOptions(column_types=ALL_TEXT),
        )
        if len(table) == len(lines) and "\n" not in str(table.columns[-1][-1]):
            return [column.combine_chunks() for column in table.columns]
    return []


def _split_any(
    lines: list[str], rest: Iterable[str], name: str, separator: str, start: int
) -> tuple[list[pa.Array], Indices, int]:
    """The columns, each record's line, and the next line. The last record may run into `rest`."""
    rows = {}
    for span, cells in read_records(chain(lines, rest), name, separator, start):
        if any(cells):
            rows[span.start] = cells
        if span.stop >= start + len(lines):
            break
    limits.check_shape(len(rows), max(map(len, rows.values()), default=0), name)
    columns = [pa.array(cells, pa.string()) for cells in zip_longest(*rows.values())]
    return columns, np.fromiter(rows, np.intp), span.stop


def _filled_rows(columns: list[pa.Array], lines: Indices) -> pa.Table:
    trimmed = {str(n): pc.utf8_trim_whitespace(column) for n, column in enumerate(columns)}
    filled = np.zeros(len(lines), dtype=bool)
    for column in trimmed.values():
        filled |= pc.binary_length(column).fill_null(0).to_numpy() > 0
    return pa.table({"line": lines, **trimmed}).filter(filled)

"""CSV and TSV files as a grid of cells."""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ceils_core.errors import InputError, quote
from ceils_core.table import limits, numbers
from ceils_core.table.layout import MARGIN
from ceils_core.table.text import SEPARATORS, check_text
from ceils_core.types import Mask

SAMPLE_LINES = 200
MAX_LINE = 2**20
# Empty lines and line breaks within cells are not rows, but they take time too.
LINES_PER_ROW = 5
BATCH_CELLS = 50_000
DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*$', re.IGNORECASE)
NUMBER = re.compile("|".join(map(numbers.pattern, numbers.MARKS)))


def standard_encoding(encoding: str) -> str:
    """Python's own name for a text encoding."""
    try:
        "".encode(encoding)
        return codecs.lookup(encoding).name
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The encoding must be one such as 'utf-8' or 'cp1252'; got {quote(encoding)}."
        ) from error


def read_grid(
    content: bytes, name: str, encoding: str, separator: str | None
) -> tuple[pd.DataFrame, str]:
    """The trimmed cells by line number, with NA past the end of a short line, and the separator."""
    if max(content.count(b"\n"), content.count(b"\r")) > LINES_PER_ROW * limits.MAX_ROWS:
        raise InputError(f"{name} has more than the limit of {limits.MAX_ROWS:,} rows.")
    sample = list(itertools.islice(_lines(content, name, encoding), SAMPLE_LINES))
    declared = DECLARATION.match(sample[0])
    if separator is None:
        separator = declared[1] if declared else _sniff(sample)
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(
            f"The separator must be one character, such as ',' or ';'; got {quote(separator)}."
        )
    grid, spans_lines = _gather(_records(content, name, encoding, separator, strict=False), name)
    if spans_lines:
        # A stray quote swallows the lines below it. Only strict parsing tells that from a cell
        # with line breaks, but it also refuses a harmless space after a closing quote.
        for _ in _records(content, name, encoding, separator, strict=True):
            pass
    return grid.iloc[1:] if declared else grid, separator


def _lines(content: bytes, name: str, encoding: str) -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline=None)
    try:
        line = stream.readline(MAX_LINE).removeprefix("\ufeff")
        while line:
            if "\0" in line:
                check_text(line, name)
            if len(line) >= MAX_LINE - 1:
                raise InputError(f"{name} has a line past the limit of {MAX_LINE:,} characters.")
            yield line
            line = stream.readline(MAX_LINE)
    except UnicodeError as error:
        raise InputError(f"{name} is not written in {encoding}. Choose the encoding.") from error
    yield "\n"  # So that a quote left open on the last line spans lines too.


def _sniff(sample: list[str]) -> str:
    """The separator that splits most lines evenly, into cells that hold no other separator."""
    lines = [line.strip("\n ")[:10_000] for line in sample if line.strip()]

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
    if fits[best] * 4 < len(lines):
        spaced = csv.reader(lines, delimiter=" ", skipinitialspace=True)
        with suppress(csv.Error):
            if len(widths := set(map(len, spaced))) == 1 and widths != {1}:
                return " "
    return best


def _records(
    content: bytes, name: str, encoding: str, separator: str, strict: bool
) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, last line and cells of each record."""
    lines = _lines(content, name, encoding)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    first = 1
    try:
        for cells in reader:
            last = reader.line_num
            if cells:
                yield first, last, cells
            first = last + 1
    except csv.Error as error:
        raise InputError(
            f"Line {first} of {name} has a double quote that is left open, or text after a "
            f"closing one ({error})."
        ) from error


def _gather(records: Iterator[tuple[int, int, list[str]]], name: str) -> tuple[pd.DataFrame, bool]:
    """Cells move to Arrow a batch at a time: as Python strings they take ten times the room."""
    tables, line_numbers = [], []
    rows = width = 0
    spans_lines = False
    while batch := _next_batch(records):
        firsts, lasts, cells = zip(*batch, strict=True)
        spans_lines |= firsts != lasts
        width = max(width, *map(len, cells))
        limits.check_shape(0, width, name)
        table, used = _as_table(cells)
        rows += int(used.sum())
        limits.check_shape(rows - 2 * MARGIN, width, name)
        tables.append(table)
        line_numbers.append(np.array(firsts)[used])
    if not rows:
        raise InputError(f"{name} is empty.")
    grid = pa.concat_tables(tables, promote_options="default").to_pandas(types_mapper=pd.ArrowDtype)
    return grid.set_axis(np.concatenate(line_numbers)).rename(columns=int), spans_lines


def _next_batch(records: Iterator[tuple[int, int, list[str]]]) -> list[tuple[int, int, list[str]]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record[2])
        if size >= BATCH_CELLS:
            break
    return batch


def _as_table(rows: tuple[list[str], ...]) -> tuple[pa.Table, Mask]:
    """The rows that hold anything, by column, and which those are."""
    lists = pa.array(rows, pa.list_(pa.string()))
    cells, offsets = pc.utf8_trim_whitespace(lists.values), lists.offsets.to_numpy()
    used = np.add.reduceat(pc.binary_length(cells).to_numpy(), offsets[:-1]) > 0
    starts, widths = offsets[:-1][used], np.diff(offsets)[used]
    columns = {
        str(position): cells.take(pa.array(starts + position, mask=widths <= position))
        for position in range(widths.max(initial=0))
    }
    return pa.table(columns), used

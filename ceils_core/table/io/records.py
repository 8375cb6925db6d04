"""Delimited text as cells, a block of lines at a time.

Arrow splits a block that has one record of the same width on each line, which is nearly every
block. The csv module, five times slower, splits the others: it allows lines of any width, spaces
before a quote and line breaks within a cell, and it counts lines.
"""

import csv
import io
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ceils_core.errors import InputError
from ceils_core.table.io import limits
from ceils_core.table.io.text import not_text, open_quote
from ceils_core.types import Indices

BLOCK = 2**20


@dataclass(frozen=True)
class Block:
    """Trimmed cells by column, null past the end of a short record, and each record's line."""

    columns: list[pa.Array]
    lines: Indices


def read_blocks(text: io.TextIOBase, name: str, separator: str) -> Iterator[Block]:
    """Every record that holds anything."""
    line = 1
    while block := text.read(BLOCK):
        block += _next_line(text, name) if not block.endswith("\n") else ""
        block += "" if block.endswith("\n") else "\n"
        if "\0" in block:
            raise not_text(name)
        count = block.count("\n")
        if columns := _split_even(block, separator, count):
            lines = np.arange(count)
        else:
            rest = iter(lambda: _next_line(text, name), "")
            columns, lines, count = _split_any(block, rest, name, separator, line)
        limits.check_shape(0, len(columns), name)
        columns = [pc.utf8_trim_whitespace(column) for column in columns]
        used = np.zeros(len(lines), dtype=bool)
        for column in columns:
            used |= pc.binary_length(column).fill_null(0).to_numpy() > 0
        if used.any():
            yield Block([column.filter(used) for column in columns], line + lines[used])
        line += count


def _next_line(text: io.TextIOBase, name: str) -> str:
    line = text.readline(BLOCK)
    if len(line) == BLOCK:
        raise InputError(f"{name} has a line past the limit of {BLOCK:,} characters.")
    return line


def _split_even(block: str, separator: str, count: int) -> list[pa.Array]:
    """Nothing, unless the block is even."""
    if separator == " " or not separator.isascii() or _pads_a_quote(block, separator):
        return []
    most = min(block.count(separator, 0, block.index("\n")), limits.MAX_COLUMNS) + 1
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(block.encode()),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=8 * BLOCK, autogenerate_column_names=True
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types={f"f{n}": pa.string() for n in range(most)}),
        )
    except pa.ArrowInvalid:
        return []
    if len(table) != count or table.num_columns > most or "\n" in table.columns[-1][-1].as_py():
        return []
    return [column.combine_chunks() for column in table.columns]


def _pads_a_quote(block: str, separator: str) -> bool:
    return ' "' in block and bool(re.search(f'[\n{re.escape(separator)}] +"', "\n" + block))


def _split_any(
    block: str, rest: Iterator[str], name: str, separator: str, first_line: int
) -> tuple[list[pa.Array], Indices, int]:
    """Also each record's place, and how many lines were taken: the last may run on into `rest`."""
    count = block.count("\n")
    # The last empty line makes a quote that is left open at the very end span lines too.
    source, copy = itertools.tee(itertools.chain(io.StringIO(block), rest, ["\n"]))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, places, place = [], [], 0
    try:
        while place < count:
            cells = next(reader)
            lines = list(itertools.islice(copy, reader.line_num - place))
            if len(lines) > 1:
                # A stray quote swallows the lines below it. Only strict parsing tells that from
                # a cell with line breaks, but it also refuses a space after a closing quote.
                next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
            if any(cells):
                rows.append(cells)
                places.append(place)
            place = reader.line_num
    except csv.Error as error:
        raise open_quote(first_line + place, name, error) from error
    return _by_column(rows, name), np.array(places, dtype=np.intp), place


def _by_column(rows: list[list[str]], name: str) -> list[pa.Array]:
    lists = pa.array(rows, pa.list_(pa.string()))
    offsets = lists.offsets.to_numpy()
    starts, widths = offsets[:-1], np.diff(offsets)
    width = int(widths.max(initial=0))
    limits.check_shape(len(rows), width, name)
    return [lists.values.take(pa.array(starts + n, mask=widths <= n)) for n in range(width)]

"""CSV and TSV files as a grid of cells."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from ceils_core.errors import InputError, quote
from ceils_core.table.io import limits, numbers
from ceils_core.table.io.layout import MARGIN
from ceils_core.table.io.records import Block, read_blocks
from ceils_core.table.io.text import SEPARATORS

SAMPLE_LINES = 200
SAMPLE = 2**18
# Empty lines and line breaks within cells are not rows, but they take time too.
LINES_PER_ROW = 5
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
    try:
        sample = _open(content, encoding).read(SAMPLE).split("\n")[:SAMPLE_LINES]
        declared = DECLARATION.match(sample[0])
        if separator is None:
            separator = declared[1] if declared else _sniff(sample)
        _check_separator(separator)
        grid = _join(read_blocks(_open(content, encoding), name, separator), name)
    except UnicodeError as error:
        raise InputError(f"{name} is not written in {encoding}. Choose the encoding.") from error
    return grid.iloc[1:] if declared else grid, separator


def _open(content: bytes, encoding: str) -> io.TextIOBase:
    """Every kind of line ending comes out as a line feed, and a byte-order mark is dropped."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline=None)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def _check_separator(separator: str) -> None:
    if not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(
            f"The separator must be one character, such as ',' or ';'; got {quote(separator)}."
        )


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


def _join(blocks: Iterator[Block], name: str) -> pd.DataFrame:
    tables, lines = [], []
    rows = width = 0
    for block in blocks:
        rows, width = rows + len(block.lines), max(width, len(block.columns))
        limits.check_shape(rows - 2 * MARGIN, width, name)
        tables.append(pa.table({str(n): column for n, column in enumerate(block.columns)}))
        lines.append(block.lines)
    if not rows:
        raise InputError(f"{name} is empty.")
    grid = pa.concat_tables(tables, promote_options="default").to_pandas(types_mapper=pd.ArrowDtype)
    return grid.set_axis(np.concatenate(lines)).rename(columns=int)

"""Tables from CSV and TSV files."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.text import find_separator, read_cells, read_text, source_name
from ceils_core.types import Source

MAX_BYTES = 200 * 2**20
# A leading zero marks a code such as 007, which stays text.
NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
DECIMAL_COMMA = re.compile(r"[+-]?(0|[1-9][0-9]*)(,[0-9]+)?([eE][+-]?[0-9]+)?")
GROUPED = re.compile(r"[+-]?(0|[1-9][0-9]{0,2}(,[0-9]{3})*)(\.[0-9]+)?")
# These mean "missing" among numbers. Among words they may be a real level, so they stay.
NO_NUMBER = {"", "na", "n/a", "#n/a", "nan", "null"}
TRUTH = {"true": True, "false": False}


def read_table(source: Source) -> pd.DataFrame:
    """Read a CSV or TSV file, from a path or an open binary file, whose first line is a header."""
    name = source_name(source)
    text = read_text(source, MAX_BYTES)
    lines = read_cells(text, name, find_separator(text))
    if len(lines) < 2:
        raise InputError(f"{name} needs a header line and at least one row below it.")
    first = next(iter(lines))
    header = lines.pop(first)
    if sum(map(bool, header)) * 2 < sum(map(bool, next(iter(lines.values())))):
        raise InputError(
            f"Line {first} of {name} names few of its columns. If it is a title, delete it: the "
            "header must come first."
        )
    for number, cells in lines.items():
        if len(cells) < len(header) or any(cells[len(header) :]):
            raise InputError(
                f"Line {number} of {name} has {len(cells)} cells, but the header on line {first} "
                f"has {len(header)}. The header must come first, with a name for each column."
            )
    columns = [
        (title or f"Column {position}", cells)
        for position, (title, cells) in enumerate(
            zip(header, zip(*lines.values(), strict=False), strict=False), start=1
        )
        if title or any(cells)
    ]
    _check_header([title for title, _ in columns], name)
    return pd.DataFrame({title: _parse(title, cells) for title, cells in columns})


def _check_header(titles: list[str], name: str) -> None:
    if all(NUMBER.fullmatch(title) for title in titles):
        raise InputError(f"The first line of {name} holds only numbers. Add a line of names.")
    if repeated := [title for title, count in Counter(titles).items() if count > 1]:
        raise InputError(f"{name} has more than one column named {listing(repeated)}. Rename one.")


def _parse(title: str, cells: tuple[str, ...]) -> pd.Series:
    codes, words = pd.factorize(np.array(cells, dtype=object))
    return _parse_words(title, list(words)).take(codes).reset_index(drop=True)


def _parse_words(title: str, words: list[str]) -> pd.Series:
    filled = [word for word in words if word.lower() not in NO_NUMBER]
    if filled and (plain := _plain_numbers(title, filled)):
        return pd.Series([_number(plain[word]) if word in plain else np.nan for word in words])
    if filled and all(word.lower() in TRUTH for word in filled):
        return pd.Series([TRUTH.get(word.lower(), np.nan) for word in words])
    return pd.Series([word or np.nan for word in words])


def _plain_numbers(title: str, words: list[str]) -> dict[str, str]:
    """Each word as Python spells its number, or nothing if the column isn't numeric."""
    if all(NUMBER.fullmatch(word.replace("−", "-")) for word in words):
        return {word: word.replace("−", "-") for word in words}
    decimal, grouped = all(map(DECIMAL_COMMA.fullmatch, words)), all(map(GROUPED.fullmatch, words))
    if decimal and grouped:
        example = next(word for word in words if "," in word)
        raise InputError(
            f"In column {quote(title)}, {quote(example)} could have a decimal comma or a "
            "thousands separator. Save the file with decimal points and no thousands separators."
        )
    if decimal or grouped:
        return {word: word.replace(",", "." if decimal else "") for word in words}
    return {}


def _number(word: str) -> int | float:
    return int(word) if word.lstrip("+-").isdigit() and len(word) < 100 else float(word)

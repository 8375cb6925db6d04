"""From a column of cells to numbers, truth values, dates or text."""

import unicodedata
from contextlib import suppress
from datetime import datetime
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ceils_core.errors import InputError, check_choice, quote
from ceils_core.table.io import numbers
from ceils_core.table.io.notes import Doubt
from ceils_core.table.io.numbers import AMBIGUOUS, GLANCE, MARKS, NUMBER, all_match, matches
from ceils_core.types import Indices, Mask

# These mean "missing" among numbers. Among words they may be a real level, so they stay.
NO_NUMBER = r"(?i:|na|n/a|#n/a|nan|nat|null|#div/0!|#value!|#ref!|#num!|#name\?|#null!)"
TRUTH = "(?i:true|false)"
ISO_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9:.]+(Z|[+-][0-9:]+)?)?"
EVIDENCE = 5_000  # Rows in which to look for a file's decimal mark.


def parse_cells(cells: pd.Series, decimal: str | None = None) -> pd.Series:
    """Type a column of text, numbers and blanks. Unless every cell fits one type, it is text.

    Without `decimal`, the column must show its own decimal mark.
    """
    if decimal is not None:
        check_choice("The decimal mark", decimal, MARKS)
    if cells.dtype.kind in "iufbM":
        return cells
    codes, words, is_text = _distinct(cells)
    values = _parse_words(words, is_text, decimal, cells.name)
    return values.take(codes).set_axis(cells.index).rename(cells.name)


def find_decimal(columns: list[pd.Series], expect_point: bool) -> tuple[str | None, list[str]]:
    """The mark that mostly numeric columns show, and notes. With None, each must show its own."""
    proven: set[str] = set()
    doubtful: set[str] = set()
    for cells in columns:
        if cells.dtype.kind in "iufbM":
            continue
        _, words, is_text = _distinct(cells.iloc[:: len(cells) // EVIDENCE + 1])
        words = numbers.strip_signs(_as_values(words).filter(is_text).drop_null())
        point, comma = (np.asarray(matches(words, numbers.pattern(mark))) for mark in MARKS)
        if (point | comma).sum() * 2 >= len(words):
            only = {".": point & ~comma, ",": comma & ~point}
            proven |= {mark for mark in MARKS if only[mark].any()}
            unclear = "".join(words.filter(matches(words, AMBIGUOUS)).to_pylist())
            doubtful |= {mark for mark in MARKS if mark in unclear}
    if len(proven) > 1:
        return None, [Doubt("Some numbers have a decimal point and others a decimal comma.")]
    if not proven and expect_point and doubtful == {"."}:
        return ".", ["Took the point in numbers such as 1.200 for a decimal point."]
    return next(iter(proven), None), []


def sign_notes(cells: pd.Series, values: pd.Series) -> list[str]:
    """Say so if a currency or percent sign was dropped."""
    if values.dtype.kind not in "if" or (row := values.first_valid_index()) is None:
        return []
    if set(text := spell(cells[row])).isdisjoint(numbers.SIGNS):
        return []
    return [f"In column {quote(cells.name)}, read {quote(text)} as {spell(values[row])}."]


def whole_if_possible(values: pd.Series) -> pd.Series:
    """Some formats store every number as a float."""
    is_whole = (values.abs() < 2**53).all() and (values % 1 == 0).all()
    return values.astype(np.int64) if is_whole else values


def spell(cell: Any) -> str:
    """A cell as text. A blank is empty."""
    if isinstance(cell, str):
        return cell.strip()
    if pd.isna(cell):
        return ""
    if isinstance(cell, float):
        return numbers.shortest(cell)
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def _distinct(cells: pd.Series) -> tuple[Indices, pa.Array, Mask]:
    """Each cell's code, the words that the codes stand for, and which were not numbers already."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    if isinstance(cells.dtype, pd.ArrowDtype):
        words = pc.utf8_trim_whitespace(pa.array(distinct.array).fill_null(""))
        return codes, words, np.ones(len(words), dtype=bool)
    is_text = [not isinstance(cell, Real) or isinstance(cell, bool) for cell in distinct]
    return codes, pa.array(map(spell, distinct), pa.string()), np.array(is_text, dtype=bool)


def _as_values(words: pa.Array) -> pa.Array:
    """With ASCII digits, and null for a word that means missing."""
    return pc.if_else(matches(words, NO_NUMBER), None, numbers.ascii_digits(words))


def _parse_words(words: pa.Array, is_text: Mask, decimal: str | None, title: Any) -> pd.Series:
    filled = _as_values(words)
    if filled.null_count < len(filled):
        if (values := _numbers(filled, is_text, decimal, title)) is not None:
            return values
        if all_match(filled, TRUTH):
            truth = pc.equal(pc.utf8_lower(filled), "true").to_pylist()
            return pd.Series([np.nan if value is None else value for value in truth])
        if all_match(filled, ISO_DATE):
            for zone in (None, "UTC"):
                with suppress(pa.ArrowInvalid):
                    moments = filled.cast(pa.timestamp("us", zone))
                    return pd.Series(moments.to_numpy(zero_copy_only=False))
    if not any(text := words.to_pylist()):
        return pd.Series(np.full(len(text), np.nan))
    # macOS may store an accent apart from its letter, which would make one label two.
    return pd.Series([unicodedata.normalize("NFC", word) or np.nan for word in text])


def _numbers(words: pa.Array, is_text: Mask, decimal: str | None, title: Any) -> pd.Series | None:
    text = words if is_text.all() else pc.if_else(is_text, words, None)
    # Most columns need no respelling.
    if all_match(text, NUMBER.pattern if decimal == "." else "[+-]?(0|[1-9][0-9]*)"):
        return _cast(pc.utf8_ltrim(words, "+"))
    glance = text.drop_null()[:GLANCE]
    if not all_match(glance, r"[^\pL]*([eE][^\pL]*|[iI]nf)?"):
        return None
    bare = numbers.strip_signs(text)
    marks = [mark for mark in decimal or MARKS if all_match(bare, numbers.pattern(mark))]
    if not marks:
        return None
    if len(marks) > 1 and len(unclear := text.filter(matches(bare, AMBIGUOUS))):
        example = unclear[0].as_py()
        raise InputError(
            f"In column {quote(title)}, {quote(example)} could have a decimal "
            f"{'comma' if ',' in example else 'point'} or a thousands separator. "
            "Choose the decimal mark."
        )
    plain = numbers.ungroup(bare, marks[0])
    if numbers.unit_sign(text) == "%":
        # As a spreadsheet holds it. Dividing by 100 would round twice.
        plain = pc.replace_substring_regex(plain, "([0-9.])$", r"\1e-2")
    return _cast(pc.coalesce(plain, words))


def _cast(words: pa.Array) -> pd.Series | None:
    """Nothing where a number would lose digits, as a long id would."""
    whole = all_match(words, "-?[0-9]+")
    try:
        values = words.cast(pa.int64() if whole else pa.float64())
        if whole and values.null_count:
            values = values.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return pd.Series(values.to_numpy(zero_copy_only=False))

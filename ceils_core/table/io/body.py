"""The table within a grid of cells: without its title, units, headings, totals and footer."""

import re

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.io import totals
from ceils_core.table.io.cells import NO_NUMBER, spell
from ceils_core.table.io.header import RowSample, find_header
from ceils_core.table.io.notes import Doubt
from ceils_core.types import Mask

MARGIN = 60  # The most rows that a title or a footer may take.


def find_table(
    grid: pd.DataFrame, name: str, header: int | None
) -> tuple[list[pd.Series], int, list[str]]:
    """The columns under their titles, the header's line, and notes on what was skipped.

    `grid` has no empty rows. Its index numbers them, and is named "line" or "row".
    """
    unit = grid.index.name
    if header is None:
        header, start = find_header(grid, name)
    elif header and header not in grid.index:
        raise InputError(
            f"{unit.capitalize()} {header} of {name} is empty or past the end. "
            f"Choose the header {unit}."
        )
    else:
        start = header or grid.index[0]
    top = int(grid.index.searchsorted(start))
    first, body = grid.iloc[top], grid.iloc[top + bool(header) :]
    if body.empty:
        raise InputError(f"{name} needs a header {unit} and at least one row below it.")
    notes = [_skipped(grid.iloc[:top], "above the table")] if top else []
    if not header:
        notes.append(f"No {unit} is read as a header, so the columns are numbered.")
    if empty := _count_empty(grid.iloc[top:]):
        notes.append(f"Skipped {empty:,} empty {unit}{'s' * (empty > 1)}.")
    if header and _starts_with_units(body):
        notes.append(_skipped(body.iloc[:1], "as units"))
        body = body.iloc[1:]
    if footer := _footer_length(body):
        notes.append(_skipped(body.iloc[-footer:], "as totals or a footer"))
        body = body.iloc[:-footer]
    if header and (copies := _header_repeats(first, body)).any() and not copies.all():
        notes.append(_skipped(body[copies], "as the header again"))
        body = body[~copies]
    if (headings := _headings(body, first)).any():
        notes.append(_skipped(body[headings], "as a heading"))
        body = body[~headings]
    _check_widths(first, body, name, bool(header))
    notes += _subtotal_notes(body)
    columns = [body[n].rename(spell(cell) if header else "") for n, cell in first.items()]
    return [cells for cells in columns if cells.name or _filled(cells).any()], header, notes


def _filled(cells: pd.Series) -> Mask:
    return (cells != "").to_numpy(dtype=bool, na_value=False)


def _skipped(rows: pd.DataFrame, why: str) -> str:
    start = next((cell for cell in map(spell, rows.iloc[0]) if cell), "")
    lines = f"{rows.index.name}{'s' * (len(rows) > 1)} {listing(rows.index, most=6)}"
    return f"Skipped {lines} {why}, starting {quote(start[:60])}."


def _count_empty(rows: pd.DataFrame) -> int:
    missing = int(rows.index[-1] - rows.index[0]) + 1 - len(rows)
    if rows.index.name == "line":  # A cell with line breaks takes several lines.
        gaps = rows.iloc[:-1][np.diff(rows.index) > 1]
        missing -= sum(int(cells.str.count("\n").sum()) for _, cells in gaps.items())
    return missing


def _starts_with_units(body: pd.DataFrame) -> bool:
    """A row such as "years, EUR": words over the numbers, and next to nothing over the text."""
    head = RowSample.of(body.iloc[:MARGIN])
    typed = head.value_columns(slice(1, None))
    units = typed & head.words[0]
    if head.values[0].any() or head.words[1:, units].any():
        return False
    if set(head.text[0]) == {"", "-"} and units.sum() > 1:  # The numbers have no units.
        return True
    return (
        units.sum() > 1
        and not set(head.text[0, units]) <= {"?", ".", "-"}
        and all(re.fullmatch(r"-?|[(\[].*[)\]]", cell) for cell in head.text[0, ~typed])
    )


def _footer_length(body: pd.DataFrame) -> int:
    tail = RowSample.of(body.iloc[-MARGIN:])
    count = len(tail.lines)
    typed = tail.value_columns(slice(0, (count + 1) // 2))
    gaps = [row for row in range(count) if tail.follows_gap(row)]
    apart = gaps[-1] if gaps and len(gaps) * 3 <= count else count
    end = count
    while end > 1 and (
        _is_total(body, tail, end - 1) or _is_remark(tail, end - 1, typed, end > apart)
    ):
        end -= 1
    return count - end + _ends_with_sums(body.iloc[: len(body) - count + end], tail, end - 1)


def _is_total(body: pd.DataFrame, tail: RowSample, row: int) -> bool:
    words = np.flatnonzero(tail.words[row])
    labels = [column for column in words if any(map(str.isalpha, tail.text[row, column]))]
    if len(labels) != 1 or not totals.LABEL.fullmatch(label := tail.text[row, labels[0]]):
        return False
    if label in tail.text[:row, labels[0]]:  # Where it comes again, as "average" may, it's a level.
        return False
    position = len(body) - len(tail.lines) + row
    above, numbers = body.iloc[:position], body.iloc[position][tail.values[row]]
    names = above[labels[0]].astype("string[pyarrow]")
    summing = names.str.contains(f"{totals.MENTION}|^(?:sum|average|mean)$", na=False)
    plain_rows = above[~summing.to_numpy(dtype=bool)]
    return numbers.empty or totals.adds_up(plain_rows, numbers, label)


def _is_remark(tail: RowSample, row: int, typed: Mask, apart: bool) -> bool:
    """Such as "Source: registry" or "(614 rows)", but not a row that is blank save for its id."""
    column, filled = int(tail.filled[row].argmax()), tail.filled[row].sum()
    width = tail.filled[: row + 1].any(axis=0).sum()
    if width < 2 or not tail.words[row, column] or tail.filled[:row, :column].any():
        return False
    text, short = tail.text[row, column], tail.widths[row] < tail.widths[0]
    phrase = text.startswith("#") or ":" in text or text.count(" ") > 1
    if text in tail.text[:row, column]:
        return False
    if filled == 1:
        return bool(short or apart or phrase or typed[column])
    sparse = short or filled * 2 <= width
    return bool(sparse and (apart or typed[column] or (short and phrase)))


def _ends_with_sums(body: pd.DataFrame, tail: RowSample, row: int) -> bool:
    """Whether the last row is totals with no label: blanks, and the sums of the rows above."""
    columns = np.flatnonzero(tail.values[row])
    has_blanks = (tail.filled[:row].all(axis=0) & ~tail.filled[row]).any()
    if len(body) < 4 or tail.words[row].any() or not has_blanks or not len(columns):
        return False
    return all(totals.is_sum(body[column].iloc[:-1], body[column].iloc[-1]) for column in columns)


def _headings(body: pd.DataFrame, first: pd.Series) -> Mask:
    """The lines such as "North branch" that stand over a block of rows."""
    titled = [column for column, cell in first.items() if spell(cell)]
    alone = np.arange(len(body)) < len(body) - 1
    for column in body.columns.drop(titled[0]):
        if not (alone := alone & ~_filled(body[column])).any():
            return alone
    if len(titled) < 2 or alone.sum() * 2 > len(body):
        return np.zeros(len(body), dtype=bool)
    # Filled out with empty cells, it could be a row that is blank save for its name.
    gaps = np.diff(body.index, prepend=body.index[0]) > 1
    short = body[titled[-1]].isna().to_numpy()
    over_values = RowSample.of(body[~alone].iloc[:MARGIN]).values[:, titled[0]].all()
    alone &= short | over_values | (gaps & (gaps.sum() * 3 <= len(body)))
    alone[alone] = [_is_heading(spell(cell), len(titled)) for cell in body[titled[0]][alone]]
    return alone


def _is_heading(text: str, width: int) -> bool:
    """Words, and not a whole row that is written with another separator."""
    is_row = any(text.count(separator) >= width - 1 for separator in ",;\t|")
    return any(map(str.isalpha, text)) and not is_row and not re.fullmatch(NO_NUMBER, text)


def _header_repeats(header: pd.Series, body: pd.DataFrame) -> Mask:
    """Joined files and paged reports repeat their header."""
    same = np.ones(len(body), dtype=bool)
    for column, title in header.dropna().items():
        same &= (body[column] == title).to_numpy(dtype=bool, na_value=False)
        if not same.any():
            break
    return same


def _subtotal_notes(body: pd.DataFrame) -> list[str]:
    words = body.iloc[:, 0].astype("string[pyarrow]")
    labels = list(words[words.str.contains(totals.MENTION, na=False)].unique())
    last = spell(body.iat[-1, 0])
    if last not in labels and totals.LABEL.fullmatch(last) and (words == last).sum() == 1:
        labels.append(last)
    note = f"Kept the {body.index.name}s that start {listing(labels, most=3)}, which may be totals."
    return [Doubt(note)] if labels else []


def _check_widths(first: pd.Series, body: pd.DataFrame, name: str, is_header: bool) -> None:
    """Only empty cells may be spare. Any other misfit could put values under the wrong name."""
    width = int(first.notna().sum())
    needed = max(column for column, cell in first.items() if spell(cell))
    misfit = body[needed].isna().to_numpy()
    for column in body.columns[needed + 1 :]:
        filled = _filled(body[column])
        if column >= width:
            misfit = misfit | filled
        elif filled.any():
            misfit = misfit | body[column].isna().to_numpy()
    if misfit.any():
        row = body.iloc[int(misfit.argmax())]
        raise InputError(
            f"Line {row.name} of {name} has {row.notna().sum()} cells, but "
            f"{'the header on ' * is_header}line {first.name} has {width}. Correct the line, or "
            "choose the separator and the header line."
        )

"""Which of a grid's first rows names the columns, and a name for each column."""

import re
from collections import Counter
from dataclasses import dataclass
from statistics import mode

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ceils_core.errors import InputError
from ceils_core.table.io.cells import NO_NUMBER, TRUTH, spell
from ceils_core.table.io.numbers import GROUPERS, SIGNS, TO_ASCII
from ceils_core.types import Mask

SAMPLE_ROWS = 120
# A number, date, time or truth value, however it is spelled.
VALUE = re.compile(rf"[-+−(.,{SIGNS} ]*[0-9][-+0-9.,:/eETZ){SIGNS}{GROUPERS}]*|{TRUTH}")
YEARS = range(1900, 2101)


@dataclass(frozen=True)
class RowSample:
    """Some rows of a grid as text, and which cells are filled, and whether with values or words."""

    lines: list[int]
    text: NDArray[np.object_]
    widths: list[int]
    filled: Mask
    values: Mask
    words: Mask

    @classmethod
    def of(cls, rows: pd.DataFrame) -> "RowSample":
        cells = rows.to_numpy(dtype=object)
        text = np.array([[spell(cell) for cell in row] for row in cells], dtype=object)
        plain = [[cell.translate(TO_ASCII) for cell in row] for row in text]
        values, blanks = (
            np.array([[bool(re.fullmatch(kind, cell)) for cell in row] for row in plain])
            for kind in (VALUE, NO_NUMBER)
        )
        widths = pd.notna(cells).sum(axis=1).tolist()
        return cls(rows.index.tolist(), text, widths, text != "", values, ~values & ~blanks)

    def value_columns(self, rows: slice) -> Mask:
        """The columns that hold more values than words in these rows."""
        return self.values[rows].sum(axis=0) > self.words[rows].sum(axis=0)

    def recurring(self, row: int) -> Mask:
        """The row's cells that come again down their column, other than in a copy of the row."""
        same = self.text[row + 1 :] == self.text[row]
        return self.filled[row] & same[~same.all(axis=1)].any(axis=0)

    def follows_gap(self, row: int) -> bool:
        return 0 < row < len(self.lines) and self.lines[row] > self.lines[row - 1] + 1


def find_header(grid: pd.DataFrame, name: str) -> tuple[int, int]:
    """The header's line, or 0 if there is none, and the line on which the table starts."""
    head, unit = RowSample.of(grid.iloc[:SAMPLE_ROWS]), grid.index.name
    body = slice(len(head.lines) // 2, None)
    typed, used = head.value_columns(body), head.filled[body].any(axis=0)
    used[mode(head.widths[body]) :] = False
    # The first column doesn't count: titles are put there, and an index has no name.
    counted = used & (np.cumsum(used) > (used.sum() > 1))
    fullness = head.filled[:, counted].sum(axis=1)
    full = (fullness * 2 > counted.sum()) | (fullness >= max(1, np.median(fullness[body])))
    start = _past_titles(head, int(full.argmax()), typed, used, fullness.tolist())
    line = head.lines[start]
    if not _looks_like_data(head, start, typed):
        return line, line
    if start and head.words[start - 1].sum() > 1 and not head.follows_gap(start):
        return head.lines[start - 1], head.lines[start - 1]  # Names, though too few.
    if _could_be_names(head, start, typed) or head.values[:start, typed].any():
        raise InputError(
            f"{unit.capitalize()} {line} of {name} could hold the columns' names or their first "
            f"values. Choose the header {unit}: {line}, or 0 if there is none."
        )
    return 0, line


def unique_names(titles: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """A name for every column, and the titles that were repeated. None of those keeps its name."""
    repeated = tuple(title for title, count in Counter(titles).items() if title and count > 1)
    taken, names = set(titles), []
    for position, title in enumerate(titles, start=1):
        name = title
        if not title or title in repeated:
            stem, number = title or f"Column {position}", 0
            name = stem
            while name in taken:
                number += 1
                name = f"{stem} ({number})"
            taken.add(name)
        names.append(name)
    return names, repeated


def _past_titles(head: RowSample, start: int, typed: Mask, used: Mask, fullness: list[int]) -> int:
    """A title can fill several cells. It gives way to a row of names that fits the table better."""
    for row in range(start + 1, len(head.lines) // 2 + 1):
        if row + 1 == len(head.lines) or not head.words[row, typed].all():
            continue
        if head.values[row].any() or head.recurring(row)[used].any():
            continue
        set_apart = head.follows_gap(row) and not head.follows_gap(row + 1)
        misfits = [
            head.widths[above] != head.widths[row] == head.widths[row + 1]
            or (typed.any() and fullness[above] < fullness[row])
            for above in range(start, row)
        ]
        if all(misfits) or (set_apart and typed.any() and not head.words[start, typed].all()):
            return row
    return start


def _looks_like_data(head: RowSample, row: int, typed: Mask) -> bool:
    if row + 1 == len(head.lines):
        return bool(head.values[row].any())
    recurring = head.recurring(row)
    if not head.values[row, typed].any():
        return bool(recurring.sum() * 2 > head.filled[row].sum())
    # A word such as "?" among numbers is no name.
    named = [any(map(str.isalpha, cell)) for cell in head.text[row]]
    names = head.words[row] & named & typed & ~recurring
    return not names.any() or bool((recurring & head.words[row]).any())


def _could_be_names(head: RowSample, row: int, typed: Mask) -> bool:
    """Columns can be named 1, 2, 3 or by year, and then the words beside them don't recur."""
    if (head.recurring(row) & head.words[row]).any():
        return False
    cells = list(head.text[row, head.values[row]])
    if cells and all(re.fullmatch("[0-9]{1,9}", cell) for cell in cells):
        whole = [int(cell) for cell in cells]
        if set(np.diff(whole)) == {1} or all(number in YEARS for number in whole):
            return True
    below = head.text[row + 1 :, head.words[row] & ~typed]
    return any(len(set(column)) * 10 <= len(column) for column in below.T)

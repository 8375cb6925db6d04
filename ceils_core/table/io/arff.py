"""Weka's ARFF, read by the copy of LIAC-ARFF that scikit-learn keeps up for OpenML.

LIAC-ARFF itself has no wheel, and SciPy's reader takes no text, sparse rows or accented labels.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

import pandas as pd

from ceils_core.errors import InputError
from ceils_core.table.io import limits
from ceils_core.table.io.cells import whole_if_possible

SIGNATURE = re.compile(rb"(\xef\xbb\xbf)?(\s|%[^\r\n]*+)*+@relation\s", re.IGNORECASE)
ATTRIBUTE = re.compile(
    r"""@attribute\s++(?:(['"])((?:\\.|(?!\1).)*+)\1|([^\s{]++))\s*+(\{.*\}|\w+)""", re.IGNORECASE
)
# To Weka an integer is any number, and the library would cut off its decimals. It has no dates.
READ_AS = {"integer": "numeric", "date": "string"}
WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")
BLOCK_CELLS = 2**20
FAULTS = {
    "BadAttributeType": "declares a type other than numeric, string, date or a list of labels",
    "BadDataFormat": "doesn't have one value for each attribute",
    "BadNominalValue": "has a label that its attribute doesn't declare",
    "BadNumericalValue": "has text where a number should be",
}


def read_columns(text: TextIO, name: str) -> list[pd.Series]:
    """A nominal attribute becomes a category, with its labels in the declared order."""
    from sklearn.externals import _arff

    lines = _Lines(text, name)
    try:
        file = _arff.load(iter(lines), return_type=_arff.DENSE_GEN)
        kinds = [kind for _, kind in file["attributes"]]
        blocks = []
        while rows := list(islice(file["data"], BLOCK_CELLS // len(kinds))):
            blocks.append(list(map(_typed, zip(*rows, strict=True), kinds)))
    except (InputError, UnicodeError):
        raise
    except Exception as error:  # On a malformed line, the library raises errors of many kinds.
        fault = FAULTS.get(type(error).__name__, "is not valid ARFF")
        raise InputError(f"Line {lines.number} of {name} {fault}.") from error
    if not blocks:
        raise InputError(f"{name} is empty.")
    columns = (pd.concat(parts, ignore_index=True) for parts in zip(*blocks, strict=True))
    return [_tidy(cells).rename(title) for cells, title in zip(columns, lines.titles, strict=True)]


class _Lines:
    """The lines as the library wants them. It trips over tabs and quotes around a name."""

    def __init__(self, text: TextIO, name: str) -> None:
        self.text, self.name, self.number = text, name, 0
        self.titles: list[str] = []

    def __iter__(self) -> Iterator[str]:
        # Counted first, because a sparse row of two characters can stand for 2,000 cells.
        start, rows, width = self.text.tell(), 0, 0
        for line in self._filled():
            rows, width = rows + (line[0] != "@"), width + bool(ATTRIBUTE.match(line))
            limits.check_shape(rows, width, self.name)
        self.text.seek(start)
        lines = self._filled()
        for line in lines:
            yield self._declaration(line)
            if line.lower().startswith("@data"):
                yield from lines

    def _filled(self) -> Iterator[str]:
        for number, line in enumerate(self.text, start=1):
            self.number = number
            if (line := limits.checked_line(line, self.name).strip()) and line[0] != "%":
                yield line

    def _declaration(self, line: str) -> str:
        if found := ATTRIBUTE.match(line):
            _, quoted, bare, kind = found.groups()
            self.titles.append(bare or re.sub(r"\\(.)", r"\1", quoted).strip())
            return f"@attribute a{len(self.titles)} {READ_AS.get(kind.lower(), kind)}"
        if line.lower().startswith("@relation"):
            return "@relation table"
        if line.lower().startswith("@data"):
            return line
        raise ValueError("The library would skip this line.")


def _typed(cells: tuple[Any, ...], kind: str | list[str | None]) -> pd.Series:
    if isinstance(kind, str):
        return pd.Series(cells, dtype=object if kind == "STRING" else float)
    levels = [level for level in dict.fromkeys(kind) if level is not None]
    return pd.Series(cells, dtype=pd.CategoricalDtype(levels))


def _tidy(cells: pd.Series) -> pd.Series:
    if isinstance(cells.dtype, pd.CategoricalDtype):
        is_coded = all(map(WHOLE.fullmatch, cells.cat.categories))
        return cells.cat.rename_categories(int) if is_coded else cells
    return whole_if_possible(cells) if cells.dtype.kind == "f" else cells

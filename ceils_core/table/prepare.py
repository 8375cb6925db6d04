"""The user's corrections to a table, kept apart from it so that they apply to new rows too."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ceils_core.table.columns import is_numeric
from ceils_core.table.formula import Formula, evaluate
from ceils_core.table.io.cells import parse_cells
from ceils_core.table.names import spelling
from ceils_core.types import Label


@dataclass(frozen=True)
class Preparation:
    """`names` maps the file's columns to their display names, by which all else goes.

    `recodes` replaces values, with None for a blank. `cutoffs` splits a number into two labels.
    """

    names: Mapping[str, str] = field(default_factory=dict)
    recodes: Mapping[str, Mapping[Label, Label]] = field(default_factory=dict)
    cutoffs: Mapping[str, float] = field(default_factory=dict)

    def apply(self, table: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
        """Columns that are absent or already prepared are left alone."""
        if not (self.names or self.recodes or self.cutoffs):
            return table
        table = table.copy(deep=False)
        table.columns = [self.names.get(name, name) for name in table]
        for name in self.recodes.keys() & set(table):
            table[name] = _recode(table[name], self.recodes[name], decimal)
        for name in self.cutoffs.keys() & set(table):
            table[name] = _split(table[name], self.cutoffs[name])
        return table


def cutoff_labels(cutoff: float) -> tuple[str, str]:
    return f"below {cutoff:.10g}", f"{cutoff:.10g} or above"


def typical_value(cells: pd.Series) -> Label:
    """What a blank is filled with: a median that occurs in the column, or its commonest level."""
    if is_numeric(cells) and cells.nunique() > 2:
        return cells.quantile(0.5, interpolation="lower")
    return cells.mode().iloc[0]


def fill_blanks(
    table: pd.DataFrame, values: Mapping[str, Label], formulas: Mapping[str, Formula]
) -> pd.DataFrame:
    """A formula is worked out afresh wherever it or an operand was blank."""
    gaps = {name: table[name].isna() for name in values if name in table and table[name].hasnans}
    if not gaps:
        return table
    table = table.copy(deep=False)
    for name, blank in gaps.items():
        table[name] = table[name].mask(blank, values[name])
    for name, formula in formulas.items():
        names = [name, *formula.names]
        if gaps.keys() & names and all(x in table and is_numeric(table[x]) for x in names):
            exact = evaluate(formula, {x: table[x].to_numpy(dtype=float) for x in names[1:]})
            gaps[name] = np.any([gaps[x] for x in names if x in gaps], axis=0) & np.isfinite(exact)
            table[name] = table[name].mask(gaps[name], exact)
    return table


def conform(cells: pd.Series, levels: Sequence[Label]) -> pd.Series:
    """Spell other rows' labels as the table does. Without its "3+", a file's "1" is a number."""
    spellings = Counter(map(spelling, levels))
    known = {spelling(level): level for level in levels if spellings[spelling(level)] == 1}
    distinct = pd.factorize(cells)[1]
    changes = {x: known[spelling(x)] for x in distinct if x not in levels and spelling(x) in known}
    if not changes:
        return cells
    return cells.astype(object).map({x: changes.get(x, x) for x in distinct})


def _recode(cells: pd.Series, changes: Mapping[Label, Label], decimal: str | None) -> pd.Series:
    """As text, since -9 is a number in one file and, beside a "?", text in another."""
    spelled = {_as_text(old): new for old, new in changes.items()}
    spelled = {old: _end_of_chain(old, spelled) for old in spelled}
    codes, distinct = pd.factorize(cells)
    hit = np.array([_as_text(value) in spelled for value in distinct], dtype=bool)
    if not hit.any():
        return cells
    values = [spelled.get(_as_text(value), value) for value in distinct]
    column = pd.Series([*values, None], dtype=object, name=cells.name)
    column = column.where(column.notna(), np.nan).take(codes).set_axis(cells.index)
    if isinstance(cells.dtype, pd.CategoricalDtype) and set(values) <= {None, *distinct}:
        return column.astype(cells.dtype).cat.remove_unused_categories()
    return parse_cells(column, decimal)


def _end_of_chain(old: str, changes: Mapping[str, Label]) -> Label:
    """A label may be merged into one that is itself replaced. Going all the way makes it safe to
    prepare rows twice."""
    seen, new = {old}, changes[old]
    while (text := _as_text(new)) in changes and text not in seen:
        seen.add(text)
        new = changes[text]
    return new


def _as_text(value: Label) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _split(cells: pd.Series, cutoff: float) -> pd.Series:
    if not is_numeric(cells):
        return cells
    labels = pd.Series([*cutoff_labels(cutoff), np.nan])
    sides = np.where(cells.isna(), 2, cells.to_numpy(dtype=float, na_value=np.nan) >= cutoff)
    return labels.take(sides).set_axis(cells.index)

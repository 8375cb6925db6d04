"""One fact in several columns: one-hot and thermometer columns, and nested answers."""

from collections.abc import Iterator
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.analysis.guesses.evidence import NO, YES, beyond_chance
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.errors import quote
from ceils_core.recourse.constraints.together import MAX_COMBINATIONS, Together
from ceils_core.table.columns import is_numeric, level_codes
from ceils_core.table.expression import literal, quoted
from ceils_core.table.names import spelling
from ceils_core.types import Indices, Label, Mask

FEW_LEVELS = 20
Link = tuple[str, Label, str, Label]  # Where the first has this value, the second has that.


def group_guesses(sample: pd.DataFrame, data: pd.DataFrame) -> Iterator[Guess]:
    """Links that fit in no group become conditions."""
    flags = {x: is_on(cells) for x, cells in sample.items() if off_on(cells)}
    group_of: dict[str, tuple[str, ...]] = {}
    for names in _one_hot(flags):
        group_of |= dict.fromkeys(names, names)
        yield Guess("one-hot", names, "no row has two of them", fact=Together(names))
    categories = {x for x in sample if not is_numeric(sample[x]) or sample[x].nunique() == 2}
    links = [link for link in _links(sample) if link[0] in categories]
    free = categories - group_of.keys()
    for names, count in _nests([x for x in links if {x[0], x[2]} <= free], data):
        group_of |= dict.fromkeys(names, names)
        if set(names) <= flags.keys() and _is_thermometer([flags[name] for name in names]):
            yield Guess("thermometer", names, "each includes the next", fact=Together(names))
        else:
            reason = f"one answer settles another, and only {count} combinations occur"
            yield Guess("nested", names, reason, fact=Together(names))
    for a, value, b, forced in _still_needed(links, group_of, sample):
        fact = f"{quoted(a)} != {literal(value)} or {quoted(b)} == {literal(forced)}"
        reason = f"where the first is {quote(value)}, the second is always {quote(forced)}"
        yield Guess("nested", (a, b), reason, fact=fact)


def _nests(links: list[Link], data: pd.DataFrame) -> Iterator[tuple[tuple[str, ...], int]]:
    """Linked columns, with their count of combinations. Too many are split at one-way links."""
    for members in nx.connected_components(nx.Graph((a, b) for a, _, b, _ in links)):
        names = tuple(name for name in data if name in members)
        inner = [link for link in links if link[0] in members]
        mutual = [link for link in inner if (*link[2:], *link[:2]) in inner]
        if (count := len(data[list(names)].dropna().drop_duplicates())) <= MAX_COMBINATIONS:
            yield names, count
        elif mutual != inner:
            yield from _nests(mutual, data)


def _still_needed(
    links: list[Link], group_of: dict[str, tuple[str, ...]], sample: pd.DataFrame
) -> Iterator[Link]:
    """Those that rule out something which the groups and the earlier links still allow."""
    ruled_out: dict[tuple[tuple[str, ...], ...], Mask] = {}
    for a, value, b, forced in links:
        first, second = group_of.get(a, (a,)), group_of.get(b, (b,))
        if first == second:
            continue
        left, right = (sample[list(x)].dropna().drop_duplicates() for x in (first, second))
        pairs = np.outer((left[a] == value).to_numpy(bool), (right[b] != forced).to_numpy(bool))
        known = ruled_out.get((first, second), np.zeros_like(pairs))
        if (pairs & ~known).any():
            ruled_out[first, second], ruled_out[second, first] = known | pairs, (known | pairs).T
            yield a, value, b, forced


def off_on(cells: pd.Series) -> tuple[Label, Label] | None:
    """The two values of a column of no and yes, or of 0 and 1."""
    values = cells.dropna().unique().tolist()
    if len(values) != 2:
        return None
    pairs = permutations(values)
    return next(((a, b) for a, b in pairs if spelling(a) in NO and spelling(b) in YES), None)


def is_on(cells: pd.Series) -> pd.Series:
    """1, 0, or NaN for a blank."""
    return pd.Series(level_codes(cells, off_on(cells) or ()), cells.index)


def _one_hot(flags: dict[str, pd.Series]) -> Iterator[tuple[str, ...]]:
    """A group grows from its commonest column. The more rows it covers, the less is luck."""
    on = {name: cells.to_numpy() == 1 for name, cells in flags.items()}
    left = sorted(on, key=lambda name: -on[name].sum())
    while left:
        first = left.pop(0)
        members, covered, proven = [first], on[first], 1
        for name in left:
            if not (covered & on[name]).any():
                is_sure = beyond_chance(on[name].sum(), 1 - covered.mean())
                members, covered = [*members, name], covered | on[name]
                proven += is_sure
                if not is_sure and proven == 1:
                    members, covered = [first], on[first]
        if proven > 1:
            left = [name for name in left if name not in members]
            yield tuple(name for name in flags if name in members)


def _is_thermometer(flags: list[pd.Series]) -> bool:
    rows = pd.concat(sorted(flags, key=lambda cells: cells.sum()), axis=1)
    return not (np.diff(rows.to_numpy()) < 0).any()


def _links(sample: pd.DataFrame) -> Iterator[Link]:
    coded = {name: _coded(cells) for name, cells in sample.items()}
    for a, b in permutations(sample, 2):
        (first, values), (second, others) = coded[a], coded[b]
        if values[-1] is None:
            continue
        both = (first >= 0) & (second >= 0)
        cells = first[both] * len(others) + second[both]
        table = np.bincount(cells, minlength=len(values) * len(others)).reshape(-1, len(others))
        for row in np.flatnonzero((table > 0).sum(axis=1) == 1):
            column = table[row].argmax()
            share = table[:, column].sum() / table.sum()
            if others[column] is not None and beyond_chance(table[row, column], share):
                yield a, values[row], b, others[column]


def _coded(cells: pd.Series) -> tuple[Indices, list[Label]]:
    """An amount has two levels: its commonest value, and None for all the rest."""
    codes, levels = pd.factorize(cells)
    if len(levels) <= (2 if is_numeric(cells) else FEW_LEVELS):
        return codes, levels.tolist()
    commonest = np.bincount(codes[codes >= 0]).argmax()
    return np.where(codes < 0, -1, codes != commonest), [levels.tolist()[commonest], None]

"""Amounts that are 0 in the same rows, as a count of loans and their balance are."""

from collections.abc import Iterator
from itertools import combinations

import networkx as nx
import pandas as pd

from ceils_core.analysis.guesses.evidence import beyond_chance
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.table.expression import quoted

# Of the rows in which either is 0, the share in which both are. Real records have a few strays.
AGREEMENT = 0.9


def zero_guesses(amounts: pd.DataFrame) -> Iterator[Guess]:
    """Whatever follows from two others is left unsaid."""
    names = [x for x, cells in amounts.items() if cells.min() == 0]
    tied = nx.utils.UnionFind()
    for a, b in combinations(names, 2):
        if tied[a] != tied[b] and _are_zero_together(amounts[[a, b]].dropna() == 0):
            tied.union(a, b)
            x, y = quoted(a), quoted(b)
            fact = f"({x} > 0 and {y} > 0) or ({x} == 0 and {y} == 0)"
            yield Guess(
                "nested", (a, b), "where one is 0, so nearly always is the other", fact=fact
            )


def _are_zero_together(zero: pd.DataFrame) -> bool:
    both, either = zero.all(axis=1), zero.any(axis=1)
    neither, some = ~either, ~both
    return (
        both.sum() >= AGREEMENT * either.sum()
        and neither.sum() >= AGREEMENT * some.sum()
        and beyond_chance(both.sum(), either.mean())
        and beyond_chance(neither.sum(), some.mean())
    )

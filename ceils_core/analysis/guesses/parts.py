"""Parts of wholes: an amount that is never above another."""

from collections.abc import Iterator
from itertools import permutations

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.analysis.guesses.evidence import beyond_chance
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.table.expression import quoted
from ceils_core.types import Floats

# How often the part would be the larger, if the two had nothing to do with each other.
OVERLAP = 0.02


def part_guesses(amounts: pd.DataFrame) -> Iterator[Guess]:
    """Whatever follows from two others is left unsaid."""
    values = {x: cells.to_numpy() for x, cells in amounts.items() if cells.min() >= 0}
    within = nx.DiGraph()
    for part, whole in permutations(values, 2):
        if _is_part(values[part], values[whole]):
            within.add_edge(part, whole)
            if nx.has_path(within, whole, part):
                within.remove_edge(part, whole)
    needed = nx.transitive_reduction(within)
    for part, whole in within.edges:
        if needed.has_edge(part, whole):
            fact = f"{quoted(part)} <= {quoted(whole)}"
            yield Guess("part", (part, whole), "the first is never above the second", fact=fact)


def _is_part(part: Floats, whole: Floats) -> bool:
    if (part > whole).any():
        return False
    both = ~np.isnan(part + whole)
    part, whole = part[both], whole[both]
    meets = (part >= 0.9 * whole) | (whole - part == 1)
    if not ((part > 0) & meets).any():
        return False
    above = np.searchsorted(np.sort(whole), part) / len(whole)
    # Each row's own chance counts, or a few wild values would pass for evidence.
    typical = np.exp(np.log1p(-np.minimum(above, 0.5)).mean())
    return bool(above.mean() > OVERLAP and beyond_chance(len(part), typical))

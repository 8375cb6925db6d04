"""What a fit's caller may not expect, as sentences for a warning or a terminal."""

from collections.abc import Iterator

import networkx as nx
import pandas as pd

from ceils_core.analysis.guesses.evidence import sample_of
from ceils_core.analysis.guesses.leaks import FILLED_AFTERWARDS, filled_for_one_outcome
from ceils_core.errors import listing, quote
from ceils_core.models.fit import Fit
from ceils_core.models.goal import out_of_range
from ceils_core.present.caveats import caveats


def left_out(data: pd.DataFrame, learned: Fit) -> Iterator[str]:
    used = {*learned.causal.positions, *learned.model.other_columns, learned.target}
    if unused := [name for name in data.columns.unique() if name not in used]:
        yield (
            f"The graph has no node for {listing(unused, most=60)}, so no model or plan uses "
            f"{'it' if len(unused) == 1 else 'them'}. Add a node for each column that is a feature."
        )


def leaks(data: pd.DataFrame, graph: nx.DiGraph, target: str | None) -> Iterator[str]:
    """These are said before fitting, since leaving out the rows with blanks can make it fail."""
    is_usable = isinstance(data, pd.DataFrame) and isinstance(graph, nx.Graph)
    if not is_usable or list(data.columns).count(target) != 1:
        return
    rows = sample_of(data).dropna(subset=[target])
    for name, cells in rows.items():
        if name in graph and filled_for_one_outcome(cells.notna(), rows[target]):
            yield f"{quote(name)} {FILLED_AFTERWARDS}. Leave it out of the graph."


def cautions(learned: Fit) -> Iterator[str]:
    goal = learned.goal
    if remark := out_of_range(goal, learned.example_scores, learned.example_rivals, goal.side):
        yield f"{remark} A plan may still reach it, with a mix of values that no row has."
    for name, levels in learned.unscorable_levels.items():
        yield (
            f"No plan will make {quote(name)} {listing(levels)}: no row has that, and the model or "
            "an equation fails on it."
        )
    yield from learned.doubts
    yield from caveats(learned, learned.causal.mechanisms)

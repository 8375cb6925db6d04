"""What makes a graph usable: no cycle, a column for each node, and nothing after the outcome."""

from collections.abc import Iterable
from typing import TypeAlias

import networkx as nx

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.names import match_all

Edge: TypeAlias = tuple[str, str]
Point: TypeAlias = tuple[float, float]  # A node's `pos`, with y pointing down.


class CycleError(InputError):
    def __init__(self, edges: list[Edge]) -> None:
        path = " → ".join(str(node) for node in [*(cause for cause, _ in edges), edges[0][0]])
        super().__init__(
            f"The graph can't have a cycle: {path}. Remove or reverse one of its edges."
        )
        self.edges = edges


def check_acyclic(graph: nx.DiGraph, start: str | None = None) -> None:
    """`start` is a node that any cycle must pass through, and is named first."""
    try:
        raise CycleError(nx.find_cycle(graph, source=start))
    except nx.NetworkXNoCycle:
        return


def check_outcome_is_last(graph: nx.DiGraph, target: str | None) -> None:
    if target in graph and (effects := list(graph.successors(target))):
        raise InputError(
            f"The outcome {quote(target)} has an edge to {listing(effects)}. The outcome can't "
            "cause a feature: remove the edge, or leave out what comes after the outcome."
        )


def align(graph: nx.DiGraph, columns: Iterable[str], target: str | None) -> nx.DiGraph:
    """An acyclic copy of the graph whose nodes are spelled as the table's columns are."""
    if not isinstance(graph, nx.DiGraph):
        raise InputError(
            "The graph must be a networkx.DiGraph, such as read_graph returns; "
            f"got {type(graph).__name__}."
        )
    names = match_all(graph.nodes, columns, "The node", "the table's columns")
    aligned = nx.relabel_nodes(nx.DiGraph(graph), names)
    check_acyclic(aligned)
    if not set(aligned) - {target}:
        raise InputError("The graph has no features. Add at least one node besides the outcome.")
    return aligned

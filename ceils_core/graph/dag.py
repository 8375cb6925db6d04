"""What makes a graph usable: no cycle, a column for each node, and nothing after the outcome."""

from collections.abc import Iterable

import networkx as nx

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.names import match_all


def check_acyclic(graph: nx.DiGraph, start: str | None = None) -> None:
    try:
        cycle = nx.find_cycle(graph, source=start)
    except nx.NetworkXNoCycle:
        return
    path = " → ".join(str(node) for node in [*(edge[0] for edge in cycle), cycle[0][0]])
    raise InputError(f"The graph can't have a cycle: {path}. Remove or reverse one of these edges.")


def align(graph: nx.DiGraph, columns: Iterable[str], target: str) -> nx.DiGraph:
    """A checked copy of the graph whose nodes are spelled as the table's columns are."""
    if not isinstance(graph, nx.DiGraph):
        raise InputError(
            "The graph must be a networkx.DiGraph, such as read_graph returns; "
            f"got {type(graph).__name__}."
        )
    names = match_all(graph.nodes, columns, "The node", "the table's columns")
    aligned = nx.relabel_nodes(nx.DiGraph(graph), names)
    if target in aligned and (effects := list(aligned.successors(target))):
        raise InputError(
            f"The outcome {quote(target)} has an edge to {listing(effects)}. The outcome can't "
            "cause a feature: remove the edge, or choose another outcome."
        )
    check_acyclic(aligned)
    if not set(aligned) - {target}:
        raise InputError("The graph has no features. Add at least one node besides the outcome.")
    return aligned

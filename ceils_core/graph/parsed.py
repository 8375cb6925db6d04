"""A graph as a file gives it, before it is checked or matched to a table."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import networkx as nx

from ceils_core.errors import InputError
from ceils_core.graph.dag import Point

# An edge's mark, by whether it has an arrowhead at its start and at its end.
MARKS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): "--"}
MAX_NODES, MAX_EDGES = 500, 20_000
NO_HIDDEN_CAUSE = (
    "The method needs each edge to have one direction, and assumes that no two features have a "
    "hidden common cause."
)


@dataclass(eq=False)
class ParsedGraph:
    """`unoriented` holds the edges with no single direction, which `graph` leaves out.

    `latent` holds the nodes marked as unobserved, and `cautions` says what became of them.
    """

    graph: nx.DiGraph = field(default_factory=nx.DiGraph)
    unoriented: list[str] = field(default_factory=list)
    latent: set[str] = field(default_factory=set)
    cautions: list[str] = field(default_factory=list)
    _edges_read: int = 0

    def add_node(self, name: str, position: Iterable[Any] | None = None) -> None:
        if not name.strip():
            raise InputError("a node has no name")
        self.graph.add_node(name)
        if len(self.graph) > MAX_NODES:
            raise InputError(f"it has more than {MAX_NODES} nodes, which is the limit")
        if position is not None:
            self.graph.nodes[name]["pos"] = _point(name, position)

    def add_edge(self, left: str, mark: str, right: str) -> None:
        """`mark` is `->`, `<-`, or how the file spells any other kind of edge."""
        self.add_node(left)
        self.add_node(right)
        self._edges_read += 1
        if self._edges_read > MAX_EDGES:
            raise InputError(f"it has more than {MAX_EDGES:,} edges, which is the limit")
        if mark in ("->", "<-"):
            self.graph.add_edge(*((left, right) if mark == "->" else (right, left)))
        else:
            self.unoriented.append(f"{left} {mark} {right}")


def _point(name: str, position: Iterable[Any]) -> Point:
    try:
        x, y = map(float, position)
    except (TypeError, ValueError):
        x = y = math.nan
    if not (abs(x) < 1e9 and abs(y) < 1e9):
        raise InputError(f"the position of {name!r} is not two numbers")
    return x, y

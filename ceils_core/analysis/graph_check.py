"""Testing a graph against the data: the independences it implies, and each edge's strength."""

from dataclasses import dataclass

import networkx as nx
import numpy as np

from ceils_core.analysis.dependence import Dependence, Link
from ceils_core.graph.sketch import Edge

LEVEL = 0.05
SMALLEST_STRENGTH = 0.1  # Large tables find weaker links everywhere, and they hardly move a plan.


@dataclass(frozen=True)
class Finding:
    """Two features with no edge that are related although `known` should make them unrelated."""

    cause: str
    effect: str
    known: tuple[str, ...]
    strength: float


@dataclass(frozen=True)
class GraphCheck:
    tests: int
    findings: tuple[Finding, ...]
    edges: dict[Edge, Link]


def check_graph(graph: nx.DiGraph, dependence: Dependence) -> GraphCheck:
    """Given its causes, each feature should be unrelated to all that come before it."""
    order = list(nx.lexicographical_topological_sort(graph, key=list(graph).index))
    findings, p_values, edges = [], [], {}
    for place, effect in enumerate(order):
        causes = tuple(name for name in graph if graph.has_edge(name, effect))
        for earlier in order[:place]:
            link = dependence.link(earlier, effect, [name for name in causes if name != earlier])
            if earlier in causes:
                edges[earlier, effect] = link
            else:
                findings.append(Finding(earlier, effect, causes, link.strength))
                p_values.append(link.p_value)
    flagged = [
        finding
        for finding, significant in zip(findings, holm(p_values), strict=True)
        if significant and finding.strength >= SMALLEST_STRENGTH
    ]
    ranked = sorted(flagged, key=lambda finding: -finding.strength)
    return GraphCheck(len(findings), tuple(ranked), edges)


def holm(p_values: list[float]) -> list[bool]:
    """Which tests are significant, with a chance of at most `LEVEL` that any is so by luck."""
    order = np.argsort(p_values)
    passes = np.array(p_values)[order] <= LEVEL / np.arange(len(order), 0, -1)
    return [bool(x) for x in np.logical_and.accumulate(passes)[order.argsort()]]

"""Suggesting edges with causal-learn's PC algorithm, run on our own test of dependence."""

import functools
import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np

from ceils_core.analysis.dependence import Dependence
from ceils_core.graph.dag import Edge

ALPHA = 0.01
SMALLEST_STRENGTH = 0.05
MAX_CONDITIONED = 3  # Features given at once. The number of tests grows as this power.
TEST_NAME = "ceils"


@dataclass(frozen=True)
class Suggestion:
    """Unless it is `directed`, the data can't tell which of the two is the cause."""

    cause: str
    effect: str
    directed: bool
    strength: float


def out_of_order(names: Collection[str], tiers: Sequence[Collection[str]]) -> set[Edge]:
    """The edges that would run from a later tier to an earlier. Unlisted features come last."""
    tier = dict.fromkeys(names, len(tiers))
    tier |= {name: number for number, members in enumerate(tiers) for name in members}
    return {(a, b) for a, b in itertools.permutations(names, 2) if tier[a] > tier[b]}


def suggest_edges(
    graph: nx.DiGraph, dependence: Dependence, banned: Collection[Edge] = ()
) -> list[Suggestion]:
    """Edges that the graph lacks, strongest first. Its own edges are taken as true."""
    names = list(graph)
    if len(names) < 2:
        return []
    closing = {(effect, cause) for cause, effect in nx.transitive_closure_dag(graph).edges}
    banned = (set(banned) - set(graph.edges)) | closing
    strengths: dict[frozenset[str], float] = {}

    @functools.cache
    def p_value(a: str, b: str, known: frozenset[str]) -> float:
        if graph.has_edge(a, b) or graph.has_edge(b, a):
            return 0.0
        link, pair = dependence.link(a, b, sorted(known), curved=False), frozenset((a, b))
        strengths[pair] = min(link.strength, strengths.get(pair, 1))
        return link.p_value if link.strength >= SMALLEST_STRENGTH else 1.0

    marks = _run_pc(names, p_value, banned)
    found = [
        Suggestion(a, b, marks[j, i] != marks[i, j], strengths[frozenset((a, b))])
        for (i, a), (j, b) in itertools.permutations(enumerate(names), 2)
        if frozenset((a, b)) in strengths
        and (marks[j, i] > marks[i, j] or (marks[j, i] == marks[i, j] != 0 and i < j))
    ]
    return still_open(sorted(found, key=lambda edge: -edge.strength), graph, banned)


def still_open(
    suggestions: Sequence[Suggestion], graph: nx.DiGraph, banned: Collection[Edge]
) -> list[Suggestion]:
    """Those not yet drawn, turned round or dropped where they are banned or would close a cycle."""
    remaining = []
    for edge in suggestions:
        a, b = edge.cause, edge.effect
        if graph.has_edge(a, b) or graph.has_edge(b, a):
            continue
        ways = [w for w in ((a, b), (b, a)) if w not in banned and not nx.has_path(graph, *w[::-1])]
        if ways:
            remaining.append(Suggestion(*ways[0], edge.directed or len(ways) == 1, edge.strength))
    return remaining


def _run_pc(names: list[str], p_value: Callable[..., float], banned: Collection[Edge]) -> Any:
    """PC's matrix of edge ends: at [i, j], the end at i is 1 for a head, -1 for a tail, or 0."""
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.utils.cit import CIT_Base, register_ci_test
    from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

    class GivenTest(CIT_Base):  # type: ignore[misc]
        method = TEST_NAME

        def __init__(self, _data: Any, test: Callable[..., float]) -> None:
            self.test = test

        def __call__(self, i: int, j: int, known: Sequence[int]) -> float:
            return self.test(i, j, known)

    knowledge = BackgroundKnowledge()
    for cause, effect in banned:
        # PC would take a pair banned both ways for independent, and orient its neighbours so.
        if (effect, cause) not in banned:
            knowledge.add_forbidden_by_node(GraphNode(cause), GraphNode(effect))

    def test(i: int, j: int, known: Sequence[int]) -> float:
        return p_value(names[min(i, j)], names[max(i, j)], frozenset(names[k] for k in known))

    register_ci_test(TEST_NAME, GivenTest)
    options = {"node_names": names, "max_k": MAX_CONDITIONED, "show_progress": False, "test": test}
    # PC reads only the shape of its data; the test holds the rest.
    shape = np.zeros((len(names), len(names)))
    return pc(shape, ALPHA, TEST_NAME, background_knowledge=knowledge, **options).G.graph

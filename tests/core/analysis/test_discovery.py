import networkx as nx
import pandas as pd
import pytest

from benchmarks.graphs import dependence_of
from ceils_core.analysis.discovery import out_of_order, suggest_edges
from ceils_core.samples.catalogue import load_sample
from tests.core.analysis.examples import noise
from tests.helpers import graph_of


def suggested(data, edges=(), banned=()):
    found = suggest_edges(graph_of(data, edges), dependence_of(data, data), banned)
    return {f"{s.cause}{'>' if s.directed else '-'}{s.effect}" for s in found}


def test_a_collider_gives_directions():
    a, b, e1, e2 = noise(4)
    data = pd.DataFrame({"a": a, "b": b, "c": a + b + e1, "d": a + b + e1 + e2})
    assert suggested(data) == {"a>c", "b>c", "c>d"}


@pytest.mark.parametrize(
    ("edges", "banned", "expected"),
    [
        ([], [], {"a-b", "b-c"}),
        ([("a", "b")], [], {"b>c"}),
        ([], out_of_order("abc", [["c"]]), {"c>b", "b>a"}),
        ([], [("a", "b")], {"b>a", "b-c"}),
        ([], [("a", "b"), ("b", "a")], {"b-c"}),
    ],
)
def test_a_chain_has_no_direction_until_the_user_gives_one(edges, banned, expected):
    a, e1, e2 = noise(3)
    assert (
        suggested(pd.DataFrame({"a": a, "b": a + e1, "c": a + e1 + e2}), edges, banned) == expected
    )


def test_nothing_false_is_suggested_on_loans():
    project = load_sample("loans")
    truth = project.feature_graph
    assert suggested(project.data[list(truth)], truth.edges) == set()
    found = suggest_edges(nx.create_empty_copy(truth), dependence_of(project.data, truth))
    assert len(found) >= 7
    assert all(truth.to_undirected().has_edge(edge.cause, edge.effect) for edge in found)

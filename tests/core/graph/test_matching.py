import networkx as nx
import pytest

import ceils_core as ceils
from ceils_core.graph.matching import hidden_causes, likely_matches, map_to_columns, sure_matches


def test_nodes_are_matched_surely_or_guessed():
    nodes, columns = ["RAF", "raf", "plc", "p44/42"], ["raf", "Plcg", "Erk"]
    assert sure_matches(nodes, columns) == {"raf": "raf"}
    assert likely_matches(["plc", "p44/42"], ["Plcg", "Erk"]) == {"plc": "Plcg"}


def test_a_node_left_out_hands_on_its_effects_and_may_be_a_hidden_cause():
    graph, columns = (
        nx.DiGraph(["am", "mb", "uv", "va", "ub", "wb", "wy"]),
        dict(zip("aby", "ABY", strict=True)),
    )
    assert list(map_to_columns(graph, columns).edges) == [("A", "B")]
    assert hidden_causes(graph, columns, "Y") == ["u"]
    with pytest.raises(ceils.InputError, match="'a', 'b' can't share"):
        map_to_columns(graph, {"a": "A", "b": "A"})

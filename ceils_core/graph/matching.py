"""Fitting a graph from elsewhere to a table whose columns are named differently."""

import difflib
import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress

import networkx as nx

from ceils_core.errors import InputError, listing, quote
from ceils_core.table.names import match

MIN_SIMILARITY = 0.6


def sure_matches(nodes: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """Each node that can only mean one column. Exact names have the first claim."""
    found = {node: node for node in nodes if node in columns}
    for node in nodes:
        with suppress(InputError):
            if (column := match(node, columns, "", "")) not in found.values():
                found[node] = column
    return found


def likely_matches(nodes: Sequence[str], columns: Sequence[str]) -> dict[str, str]:
    """Guesses from similar spelling, best pairs first, for the user to confirm."""
    pairs = [
        (difflib.SequenceMatcher(None, node.casefold(), column.casefold()).ratio(), node, column)
        for node, column in itertools.product(nodes, columns)
    ]
    found: dict[str, str] = {}
    for similarity, node, column in sorted(pairs, reverse=True):
        if similarity >= MIN_SIMILARITY and node not in found and column not in found.values():
            found[node] = column
    return found


def map_to_columns(graph: nx.DiGraph, columns: Mapping[str, str]) -> nx.DiGraph:
    """Nodes with no column are left out, and their causes take over their effects."""
    for column in set(columns.values()):
        if len(nodes := [node for node in columns if columns[node] == column]) > 1:
            raise InputError(f"The nodes {listing(nodes)} can't share the column {quote(column)}.")
    kept = graph.copy()
    for node in set(graph) - set(columns):
        kept.add_edges_from(list(itertools.product(kept.predecessors(node), kept.successors(node))))
        kept.remove_node(node)
    return nx.relabel_nodes(kept, columns)


def hidden_causes(graph: nx.DiGraph, columns: Mapping[str, str], target: str) -> list[str]:
    """The nodes with no column that are a common cause of two features."""
    left_out = [node for node in graph if node not in columns]
    features = {node for node, column in columns.items() if column != target}
    unseen = nx.DiGraph(graph.out_edges(left_out))
    return [n for n in left_out if n in unseen and len(nx.descendants(unseen, n) & features) > 1]

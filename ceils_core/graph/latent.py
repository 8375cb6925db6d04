"""Leaving out the nodes that a file marks as unobserved, since no column can hold them."""

import networkx as nx

from ceils_core.errors import listing, quote
from ceils_core.graph.matching import map_to_columns


def without_latent(graph: nx.DiGraph, latent: set[str]) -> tuple[nx.DiGraph, list[str]]:
    """The observed nodes, where a latent node's causes take over its effects, and cautions."""
    unseen = nx.DiGraph(graph.out_edges(latent))
    unseen.add_nodes_from(latent)
    cautions, harmless = [], []
    for node in sorted(latent):
        if len(effects := sorted(nx.descendants(unseen, node) - latent)) > 1:
            cautions.append(
                f"The unobserved node {quote(node)} is left out, so {listing(effects[:-1])} and "
                f"{quote(effects[-1])} are confounded. The method assumes no hidden common cause, "
                "so knock-on effects between them may be wrong."
            )
        else:
            harmless.append(node)
    if harmless:
        cautions.append(f"Unobserved nodes are left out: {listing(harmless)}.")
    return map_to_columns(graph, {node: node for node in graph if node not in latent}), cautions

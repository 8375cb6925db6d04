"""The Graph Modelling Language."""

import re

import networkx as nx

from ceils_core.errors import InputError
from ceils_core.graph.parsed import MARKS, ParsedGraph

SIGNATURE = re.compile(r'((Creator|Version|Comment)\s+("[^"]*"|\S+)\s+)*graph\s*\[', re.IGNORECASE)


def parse(text: str) -> ParsedGraph:
    try:
        gml = nx.parse_gml(text, label=None)
    except Exception as error:  # On malformed text, NetworkX raises errors of many kinds.
        raise InputError(f"it is not valid GML: {error}") from error
    names = {
        node: str(data.get("label", data.get("name", node))) for node, data in gml.nodes.items()
    }
    if len(set(names.values())) < len(names):
        raise InputError("two of its nodes have the same label")
    parsed = ParsedGraph()
    for node, box in gml.nodes(data="graphics"):
        placed = isinstance(box, dict) and "x" in box and "y" in box
        parsed.add_node(names[node], (box["x"], box["y"]) if placed else None)
    for source, target, style in gml.edges(data="graphics"):
        parsed.add_edge(names[source], _mark(style) if gml.is_directed() else "--", names[target])
    return parsed


def _mark(style: object) -> str:
    """yEd calls every graph directed, and says in an edge's graphics which ends have a head."""
    if not isinstance(style, dict):
        return "->"
    arrow = style.get("arrow")
    at_start = style.get("sourceArrow", "none") != "none" or arrow in ("first", "both")
    at_end = style.get("targetArrow", "none") != "none" or arrow in ("last", "both")
    says_nothing = not {"arrow", "sourceArrow", "targetArrow"} & style.keys()
    return "->" if says_nothing else MARKS[at_start, at_end]


def write(graph: nx.DiGraph) -> str:
    gml = nx.DiGraph()
    for name, point in graph.nodes(data="pos"):
        place = {"graphics": {"x": float(point[0]), "y": float(point[1])}} if point else {}
        gml.add_node(name, **place)
    gml.add_edges_from(graph.edges)
    return "".join(f"{line}\n" for line in nx.generate_gml(gml))

"""Graphviz's DOT."""

import re

import networkx as nx
import pygraphviz

from ceils_core.errors import InputError
from ceils_core.graph.formats.quoting import opening, quoted
from ceils_core.graph.graphviz import open_graph
from ceils_core.graph.parsed import MARKS, ParsedGraph

SIGNATURE = opening("digraph|graph")
NUMBERED = re.compile(r"(n|node)?\d+", re.IGNORECASE)
NO_COLOUR = re.compile(r"transparent|none|invis|#[0-9a-f]{6}00", re.IGNORECASE)


def parse(text: str) -> ParsedGraph:
    try:
        with open_graph(text) as dot:
            return _from_graphviz(dot)
    except TypeError as error:  # What PyGraphviz raises for a name that Graphviz withholds.
        raise InputError("Graphviz takes no name that is empty or starts with %") from error
    except pygraphviz.DotError as error:
        raise InputError(
            "it is not valid DOT. Check its braces, and put names with spaces or punctuation in "
            'quotes: digraph { "Credit amount" -> Duration }'
        ) from error


def write(graph: nx.DiGraph) -> str:
    # Graphviz keeps names that start with % for itself, so those go by number and label.
    numbered = any(name.startswith("%") for name in graph)
    ids = {name: str(n) if numbered else quoted(name) for n, name in enumerate(graph)}
    lines = []
    for name, point in graph.nodes(data="pos"):
        settings = [f"label={quoted(name)}"] * numbered
        settings += [f'pos="{point[0]:.10g},{-point[1]:z.10g}"'] if point else []
        lines.append(ids[name] + (f" [{', '.join(settings)}]" if settings else ""))
    lines += [f"{ids[cause]} -> {ids[effect]}" for cause, effect in graph.edges]
    return "digraph {\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def _is_invisible(part: pygraphviz.Node | pygraphviz.Edge) -> bool:
    return "invis" in (part.attr["style"] or "")


def _is_drawn(edge: pygraphviz.Edge) -> bool:
    return not (_is_invisible(edge) or NO_COLOUR.fullmatch(edge.attr["color"] or ""))


def _from_graphviz(dot: pygraphviz.AGraph) -> ParsedGraph:
    # What isn't drawn is there only to steer the layout.
    edges = [edge for edge in dot.edges_iter() if _is_drawn(edge)]
    linked = {node for edge in edges for node in edge}
    names = {node: str(node) for node in dot.nodes() if node in linked or not _is_invisible(node)}
    labels = {node: node.attr["label"] for node in names}
    labelled = set(labels.values()) - {None, "", r"\N"}
    if all(map(NUMBERED.fullmatch, names)) and len(labelled) == len(names):
        names = labels
    names = {node: name.replace("\\\\", "\\") for node, name in names.items()}

    parsed = ParsedGraph()
    for node, name in names.items():
        position = node.attr["pos"]
        parsed.add_node(name, position.rstrip("!").split(",")[:2] if position else None)
        if position:
            x, y = parsed.graph.nodes[name]["pos"]
            parsed.add_node(name, (x, -y))
    for edge in edges:
        way = edge.attr["dir"] or ("forward" if dot.directed else "none")
        tail = way in ("back", "both") and edge.attr["arrowtail"] != "none"
        head = way in ("forward", "both") and edge.attr["arrowhead"] != "none"
        parsed.add_edge(names[edge[0]], MARKS[tail, head], names[edge[1]])
    return parsed

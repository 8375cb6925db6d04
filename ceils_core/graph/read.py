"""Graphs from DOT files and edge lists."""

import re

import networkx as nx
import pygraphviz

from ceils_core.errors import InputError, quote
from ceils_core.graph.dag import check_acyclic
from ceils_core.graph.graphviz import open_graph
from ceils_core.table.text import SEPARATORS, find_separator, read_cells, read_text, source_name
from ceils_core.types import Source

DOT_START = re.compile(r"^\s*(strict\s+)?(di)?graph\b[^{,;]*\{", re.IGNORECASE | re.MULTILINE)
HEADERS = [["cause", "effect"], ["source", "target"], ["from", "to"], ["parent", "child"]]
ARROW = re.compile(r"\s*(?:-+>|→)\s*")


def read_graph(source: Source) -> nx.DiGraph:
    """Read a DOT file, or an edge list with a cause and its effect on each line."""
    name = source_name(source)
    text = read_text(source)
    graph = _read_dot(text, name) if DOT_START.search(text) else _read_edge_list(text, name)
    check_acyclic(graph)
    return graph


def _read_dot(text: str, name: str) -> nx.DiGraph:
    graph = nx.DiGraph()
    try:
        with open_graph(text) as dot:
            graph.add_nodes_from(str(node) for node in dot.nodes())
            for edge in dot.edges():
                cause, effect = map(str, edge)
                direction = (edge.attr["dir"] or "forward") if dot.directed else "none"
                if direction not in ("forward", "back"):
                    raise InputError(
                        f"In {name}, the edge between {quote(cause)} and {quote(effect)} has no "
                        "single direction. Use a digraph, and write it as cause -> effect."
                    )
                graph.add_edge(*((effect, cause) if direction == "back" else (cause, effect)))
    except pygraphviz.DotError as error:
        raise InputError(
            f"{name} is not valid DOT. Check its braces, and put names with spaces or "
            'punctuation in quotes: digraph { "Credit amount" -> Duration }'
        ) from error
    return graph


def _read_edge_list(text: str, name: str) -> nx.DiGraph:
    lines = {
        number: [cell for cell in cells if cell]
        for number, cells in read_cells(text, name, find_separator(text)).items()
        if not cells[0].startswith("# ")
    }
    if not any(len(cells) > 1 for cells in lines.values()):
        lines = {number: _split_line(cells[0]) for number, cells in lines.items()}
    graph = nx.DiGraph()
    for position, (number, cells) in enumerate(lines.items()):
        if position == 0 and [cell.lower() for cell in cells] in HEADERS:
            continue
        if len(cells) > 2 or not all(cells):
            raise InputError(
                f"Line {number} of {name} is not an edge. Each line of an edge list holds a cause "
                "and its effect, as in age,income, or the name of one node."
            )
        nx.add_path(graph, cells)
    return graph


def _split_line(line: str) -> list[str]:
    return ARROW.split(line.rstrip(SEPARATORS))

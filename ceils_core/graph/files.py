"""Reading a graph in any of the formats, which is told from the text itself."""

import re

import networkx as nx

from ceils_core.errors import InputError, listing
from ceils_core.graph.dag import check_acyclic
from ceils_core.graph.formats import dagitty, dot, edge_list, gml, tetrad
from ceils_core.graph.sketch import NO_HIDDEN_CAUSE, Sketch
from ceils_core.table.io.text import read_text, source_name
from ceils_core.types import Source

MAX_BYTES = 2**20
OPENING_COMMENTS = re.compile(r"(\s|(#|//)[^\n]*|/\*.*?\*/)*+", re.DOTALL)
# Each written format's file ending and writer.
WRITERS = {
    "DAGitty": ("dagitty.txt", dagitty.write),
    "DOT": ("dot", dot.write),
    "GML": ("gml", gml.write),
    "Edge list": ("csv", edge_list.write),
}


def read_graph(source: Source) -> nx.DiGraph:
    """Read DAGitty text, DOT, GML, Tetrad text or an edge list, from a path or a binary file."""
    sketch = read_sketch(source)
    if sketch.unclear:
        raise InputError(
            f"{source_name(source)} has edges with no single direction: "
            f"{listing(sketch.unclear)}. {NO_HIDDEN_CAUSE} Give each a direction, or remove it."
        )
    return sketch.graph


def read_sketch(source: Source) -> Sketch:
    return parse_sketch(read_text(source, MAX_BYTES), source_name(source))


def parse_sketch(text: str, name: str) -> Sketch:
    comments = OPENING_COMMENTS.match(text)
    start = comments.end() if comments else 0
    formats = (dagitty, dot, gml, tetrad, edge_list)
    parse = next(known.parse for known in formats if known.SIGNATURE.match(text, start))
    # Blanking the comments keeps the line numbers in messages right.
    body = text if parse is edge_list.parse else "\n" * text.count("\n", 0, start) + text[start:]
    try:
        sketch: Sketch = parse(body)
    except InputError as error:
        raise InputError(f"Can't read {name}: {str(error).removesuffix('.')}.") from error
    if not sketch.graph:
        raise InputError(f"Can't read {name}: it has no nodes.")
    check_acyclic(sketch.graph)
    return sketch

"""A cause and its effect on each line, or one name for an isolated node."""

import csv
import io
import re

import networkx as nx

from ceils_core.errors import InputError
from ceils_core.graph.sketch import Sketch
from ceils_core.table.text import find_separator, read_cells

SIGNATURE = re.compile("")
HEADERS = [["cause", "effect"], ["source", "target"], ["from", "to"], ["parent", "child"]]
ARROW = re.compile(r"\s*(<-+>|<-+|-+>|--+|→|←|↔)\s*")
# A spreadsheet would run such a name, so it is written after an apostrophe.
FORMULA = re.compile(r"'*[=+@-]")


def parse(text: str) -> Sketch:
    separator = "," if text.startswith("cause,effect\n") else find_separator(text)
    lines = read_cells(text, "it", separator)
    first = next(iter(lines), 0)
    has_header = [cell.lower() for cell in lines.get(first, []) if cell] in HEADERS
    if has_header:
        del lines[first]
    sketch = Sketch()
    for number, cells in lines.items():
        names = [_name(cell) for cell in cells if cell]
        if len(names) > 2 and not names[0].startswith("# "):
            raise InputError(
                f"line {number} is not an edge. Each line of an edge list holds a cause and its "
                "effect, as in age,income, or the name of one node"
            )
        if len(names) == 2 and (has_header or not names[0].startswith("# ")):
            sketch.add_edge(names[0], "->", names[1])
        elif has_header:
            sketch.add_node(names[0])
        elif not names[0].startswith("# "):
            _add_chain(sketch, ARROW.split(names[0]))
    return sketch


def write(graph: nx.DiGraph) -> str:
    text = io.StringIO()
    lines = [HEADERS[0], *graph.edges, *([name] for name in nx.isolates(graph))]
    csv.writer(text, lineterminator="\n").writerows(
        ["'" + name if FORMULA.match(name) else name for name in line] for line in lines
    )
    return text.getvalue()


def _name(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _add_chain(sketch: Sketch, parts: list[str]) -> None:
    sketch.add_node(parts[0])
    for left, arrow, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        forward, backward = arrow[-1] in ">→", arrow[0] in "<←"
        mark = arrow if forward == backward else "->" if forward else "<-"
        sketch.add_edge(left, mark, right)

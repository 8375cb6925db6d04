"""A cause and its effect on each line, or one name for an isolated node."""

import csv
import io
import itertools
import re

import networkx as nx

from ceils_core.errors import InputError
from ceils_core.graph.formats import dagitty
from ceils_core.graph.parsed import ParsedGraph
from ceils_core.table.io.delimited import find_separator, read_records

SIGNATURE = re.compile("")
HEADERS = [["cause", "effect"], ["source", "target"], ["from", "to"], ["parent", "child"]]
XML = re.compile(r"\s*<(\?xml|graphml|gexf)")
# Arrows among braces, quotes or semicolons are DAGitty's statements without their `dag { }`.
STATEMENTS = re.compile(r'(->|<-)\s*["{]|["}]\s*(->|<-)|(->|<-)[^\n;]*;[^\n;]*(->|<-)')
# Another format's opening, which is misspelled or has other text above it.
OPENING = re.compile(
    r"\b((di)?graph|p?dag|[mp]ag)\b[^\n{,>]{0,200}+\s*+\{|^[ \t]*+(graph\s*+\[\s|Graph Nodes:)",
    re.IGNORECASE | re.MULTILINE,
)
# Lines that would pass for names, and what they really are.
NO_NAMES = {
    r"^\S+ [EOAUS1]+ @-?[\d.]+": "DAGitty's older text. Copy its model code, which starts dag {",
    r"^(graph|flowchart) (TD|TB|BT|LR|RL)\b": "Mermaid, which is not read. Keep only its arrows",
    r"^[^{}]*+(\{[^}]*+$|\})|\[(latent|exposure|outcome|adjusted|\w++ ?=)": (
        "part of DOT or DAGitty text, which must start with digraph { or dag {"
    ),
}
HEADER_WITHIN = 10  # Lines above a header are a title.
ARROW = re.compile(r"\s*(<-+>|<-+|-+>|--+|→|←|↔)\s*")
# A spreadsheet would run such a name, so it is written after an apostrophe.
FORMULA = re.compile(r"'*[=+@-]")


def parse(text: str) -> ParsedGraph:
    if XML.match(text):
        raise InputError("XML formats such as GraphML and GEXF are not read. Export it as GML")
    if not text.startswith("cause,effect"):
        _check_no_opening(text)
        if STATEMENTS.search(text):
            return dagitty.parse(f"dag {{{text}\n}}")
    source = list(io.StringIO(text, newline=None))
    separator = "," if text.startswith("cause,effect\n") else find_separator(source, spaces=False)
    records = read_records(source, "it", separator)
    trimmed = {span.start: [cell.strip() for cell in cells] for span, cells in records}
    lines = {number: cells for number, cells in trimmed.items() if any(cells)}
    for number, cells in itertools.islice(lines.items(), HEADER_WITHIN):
        titles = [cell.lower() for cell in cells]
        for header in HEADERS:
            if set(header) <= set(titles):
                rows = [
                    dict(zip(titles, row, strict=False)) for n, row in lines.items() if n > number
                ]
                return _read_columns(rows, *header)
    return _read_lines(lines)


def _check_no_opening(text: str) -> None:
    if found := OPENING.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(
            f"line {line} opens a graph with {found[0].strip()[:40]!r}. Remove any text before "
            "that, and put the graph's name in double quotes if it has spaces or punctuation"
        )


def _read_columns(rows: list[dict[str, str]], cause: str, effect: str) -> ParsedGraph:
    """Other columns are ignored, except the `Type` in which Gephi marks an undirected edge."""
    parsed = ParsedGraph()
    for row in rows:
        names = [_name(row[title]) for title in (cause, effect) if row.get(title)]
        if len(names) == 2:
            undirected = row.get("type", "").lower() == "undirected"
            parsed.add_edge(names[0], "--" if undirected else "->", names[1])
        elif names:
            parsed.add_node(names[0])
    return parsed


def _read_lines(lines: dict[int, list[str]]) -> ParsedGraph:
    parsed = ParsedGraph()
    for number, cells in lines.items():
        names = [_name(cell) for cell in cells if cell]
        if names[0].startswith("# "):
            continue
        for pattern, what in NO_NAMES.items():
            if re.search(pattern, ",".join(names)):
                raise InputError(f"line {number} looks like {what}")
        if len(names) > 2:
            raise InputError(
                f"line {number} is not an edge. Each line of an edge list holds a cause and its "
                "effect, as in age,income, or the name of one node"
            )
        parts = [names[0], "->", names[1]] if len(names) == 2 else ARROW.split(names[0])
        _add_chain(parsed, parts)
    if not (parsed.graph.edges or parsed.unoriented) and any(" " in name for name in parsed.graph):
        raise InputError("it has no edge. Put a comma, a tab or -> between a cause and its effect")
    return parsed


def write(graph: nx.DiGraph) -> str:
    text = io.StringIO()
    lines = [HEADERS[0], *graph.edges, *([name] for name in nx.isolates(graph))]
    csv.writer(text, lineterminator="\n").writerows(
        ["'" + name if FORMULA.match(name) else name for name in line] for line in lines
    )
    return text.getvalue()


def _name(cell: str) -> str:
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _add_chain(parsed: ParsedGraph, parts: list[str]) -> None:
    parsed.add_node(parts[0])
    for left, arrow, right in zip(parts[::2], parts[1::2], parts[2::2], strict=False):
        forward, backward = arrow[-1] in ">→", arrow[0] in "<←"
        mark = arrow if forward == backward else "->" if forward else "<-"
        parsed.add_edge(left, mark, right)

"""Tetrad's text: a line of nodes, then numbered edges."""

import re

from ceils_core.errors import InputError
from ceils_core.graph.parsed import ParsedGraph

SIGNATURE = re.compile(r"Graph Nodes:", re.IGNORECASE)
HEADING = re.compile(r"[A-Z][^:]*:.*")
EDGE = re.compile(r"\d+\.\s+(\S.*?)\s+([<o-]-[>o-])\s+(\S.*?)(\s+(dd|nl|pd|pl|\[.*))*")
MARKS = {"-->": "->", "<--": "<-"}


def parse(text: str) -> ParsedGraph:
    parsed, section = ParsedGraph(), ""
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line.lower() in ("graph nodes:", "graph edges:"):
            section = line.lower()
        elif line and section == "graph nodes:":
            for name in filter(None, map(str.strip, line.split(";" if ";" in line else ","))):
                if name[0] + name[-1] == "()":
                    parsed.latent.add(name := name[1:-1])
                parsed.add_node(name)
        elif line and section == "graph edges:":
            if HEADING.fullmatch(line):
                section = ""
            elif edge := EDGE.fullmatch(line):
                parsed.add_edge(edge[1], MARKS.get(edge[2], edge[2]), edge[3])
            else:
                raise InputError(f"line {number} is not an edge such as '1. age --> income'")
    return parsed

"""DAGitty's text: `dag { a [pos="0,1"]; a -> { b c } <- d }`."""

import re

import networkx as nx

from ceils_core.errors import InputError
from ceils_core.graph.formats.quoting import STRING, opening, quoted, unquoted
from ceils_core.graph.parsed import ParsedGraph

SIGNATURE = opening("dag|pdag|mag|pag")
TOKEN = re.compile(
    rf"""(?P<gap>[\s;,]+|(?:\#|//)[^\n]*)
    |(?P<name>{STRING}|[\w.]+)
    |(?P<mark><->|<-@|@->|@-@|--@|@--|->|<-|--)
    |(?P<flags>\[(?:{STRING}|[^\]"])*+\])
    |(?P<setting>=\s*(?:{STRING}|[\w.-]+))
    |(?P<open>\{{)|(?P<close>\}})|(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
POSITION = re.compile(r'\bpos\s*=\s*"([^"]*)"')
VALUE = re.compile(rf"=\s*(?:{STRING}|[\w.-]+)")
LATENT = re.compile(r"\b(latent|unobserved|l|u)\b", re.IGNORECASE)
BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
MAX_DEPTH = 20


def parse(text: str) -> ParsedGraph:
    return _Parser(text).read()


def write(graph: nx.DiGraph) -> str:
    def spelled(name: str) -> str:
        return name if BARE_NAME.fullmatch(name) else quoted(name)

    nodes = [
        spelled(name) + (' [pos="{:.10g},{:.10g}"]'.format(*point) if point else "")
        for name, point in graph.nodes(data="pos")
    ]
    edges = [f"{spelled(cause)} -> {spelled(effect)}" for cause, effect in graph.edges]
    return "\n".join(["dag {", *edges, *nodes, "}", ""])


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.parsed = text, ParsedGraph()
        head = SIGNATURE.search(text)
        found = TOKEN.finditer(text, head.end() if head else 0)
        self.tokens = (token for token in found if token.lastgroup != "gap")
        self.next = next(self.tokens, None)

    def read(self) -> ParsedGraph:
        self.term(depth=0)
        if self.next:
            raise self.unexpected("nothing more")
        return self.parsed

    def take(self, kind: str) -> str | None:
        if not self.next or self.next.lastgroup != kind:
            return None
        taken, self.next = self.next[0], next(self.tokens, None)
        return taken

    def term(self, depth: int) -> list[str]:
        """A node or a group in braces. Returns the nodes that an edge to it would reach."""
        if name := self.take("name"):
            if self.take("setting"):  # Such as the bounding box.
                return []
            self.parsed.add_node(unquoted(name))
            return [unquoted(name)]
        if depth > MAX_DEPTH or not self.take("open"):
            raise self.unexpected("a name")
        members = []
        while not self.take("close"):
            members += self.statement(depth + 1)
        return list(dict.fromkeys(members))

    def statement(self, depth: int) -> list[str]:
        members = left = self.term(depth)
        if flags := self.take("flags"):
            position = POSITION.search(flags)
            for name in left if position else ():
                self.parsed.add_node(name, position[1].split(",") if position else None)
            if LATENT.search(VALUE.sub("", flags)):
                self.parsed.latent.update(left)
        while mark := self.take("mark"):
            right = self.term(depth)
            for pair in ((a, mark, b) for a in left for b in right):
                self.parsed.add_edge(*pair)
            self.take("flags")  # An edge's own, such as where it bends.
            members, left = members + right, right
        return members

    def unexpected(self, wanted: str) -> InputError:
        if not self.next:
            return InputError("it ends before its last brace is closed")
        line = self.text.count("\n", 0, self.next.start()) + 1
        return InputError(
            f"line {line} has {self.next[0][:30]!r} where {wanted} should be. Names with spaces "
            "or punctuation need double quotes"
        )

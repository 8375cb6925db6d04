"""Names in double quotes, comments and the opening, as DOT and DAGitty both write them."""

import re

STRING = r'"(?:[^"\\]|\\.)*+"'
GAP = r"(?:\s|(?:#|//)[^\n]*|/\*.*?\*/)*+"


def opening(keywords: str) -> re.Pattern[str]:
    """All that comes before the first brace, such as `strict digraph G`."""
    name = rf"(?:{STRING}|[\w.]++)?"
    return re.compile(rf"(?:strict\b{GAP})?(?:{keywords})\b{GAP}{name}{GAP}(?=\{{)", re.I | re.S)


def quoted(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if token.startswith('"') else token

"""`lint-imports` keeps the folders one-way. This keeps the explainer's insides to itself."""

import ast
import tomllib

from tests.helpers import ROOT

CALLERS = ["ceils_ui", "pages", *(f"ceils_core/{x}" for x in ("present", "sharing", "study"))]


def test_no_page_command_link_or_study_reads_the_explainers_private_parts():
    files = [path for folder in CALLERS for path in (ROOT / folder).rglob("*.py")]
    reads = [
        f"{path}:{node.lineno}"
        for path in files
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in ("_fit", "_project")
    ]
    assert len(files) > 50
    assert reads == []


def test_pages_import_none_of_what_only_the_explainer_may():
    """`pages/` is no package, so `lint-imports` doesn't see it."""
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]
    protected = next(x for x in contracts["contracts"] if x["type"] == "protected")
    imported = [
        f"{node.module}.{alias.name}"
        for path in (ROOT / "pages").glob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    ]
    assert imported
    assert [x for x in imported if x.startswith(tuple(protected["protected_modules"]))] == []

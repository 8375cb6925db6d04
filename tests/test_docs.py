import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"```python\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(p.read_text())], ids=str)
def test_the_examples_run_and_find_plans(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec("\n".join(EXAMPLE.findall(page.read_text())), names)
    assert "found" in set(names["result"].status)


def test_every_link_leads_to_a_file():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []

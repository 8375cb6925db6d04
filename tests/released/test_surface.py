"""Whatever was released is still there. More may be added."""

import json
import re

import pytest
import streamlit as st

import ceils_core as ceils
from tests.dashboard import start
from tests.released import surface
from tests.released.golden import RELEASE

RELEASED = json.loads((RELEASE / "surface.json").read_text("utf-8"))
# None still means 0.5, unless the model has a threshold of its own.
WIDENED = {("fit()", "threshold=0.5"): "threshold=None"}
# None still means False, unless the model is from a library that has its own way with blanks.
WIDENED["fit()", "freeze_blanks=False"] = "freeze_blanks=None"


def test_names_members_and_arguments_remain():
    current = surface.library()
    missing = [
        (name, part)
        for name, parts in RELEASED["library"].items()
        for part in parts
        if WIDENED.get((name, part), part) not in current.get(name, ())
    ]
    assert missing == []
    newly_required = [
        (name, parameter)
        for name, released in RELEASED["library"].items()
        for parameter in set(current[name]) - set(released)
        if name.endswith("()") and not re.search("[=*]", parameter)
    ]
    assert newly_required == []
    assert issubclass(ceils.InputError, ValueError)


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_flags_remain(command):
    assert set(RELEASED["commands"][command]) <= set(surface.flags(command))


def test_routes_remain(monkeypatch):
    pages, routes, navigation = set(), set(), st.navigation

    def note_pages(groups, **options):
        page = navigation(groups, **options)
        pages.update(x.url_path for group in groups.values() for x in group)
        return page

    def note_routes(main, **options):
        routes.update(f"{method} {x.path}" for x in options["routes"] for method in x.methods)

    monkeypatch.setattr(st, "navigation", note_pages)
    monkeypatch.setattr(st, "App", note_routes)
    assert not start().exception
    assert set(RELEASED["routes"]["pages"]) <= pages
    assert set(RELEASED["routes"]["server"]) <= routes

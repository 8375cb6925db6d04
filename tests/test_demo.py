import re

import pytest

from ceils_core.project.workspace import Workspace
from ceils_ui.story import compute_story
from tests.dashboard import go, labelled, plan_table, sentence, start
from tests.people import KEY, PAGES, all_text, bank, cards, give_link, titles


@pytest.fixture
def demo(monkeypatch):
    monkeypatch.setenv("CEILS_DEMO", "1")


def to_the_end_of_the_story(app):
    go(app, "story")
    for _ in range(3):
        labelled(app.button, "Next").click().run()
    return labelled(app.button, "Explore").click().run()


def rename(app, name):
    return labelled(app.text_input, "Project name").set_value(name).run()


def test_the_story_tells_what_explain_then_shows():
    app = go(start(), "story")
    assert cards(app, "decision")[0].startswith("The answer is no")
    (advice,) = cards(labelled(app.button, "Next").click().run())
    assert "What follows" not in advice
    catch = labelled(app.button, "Next").click().run().markdown[0].value
    plan = cards(labelled(app.button, "Next").click().run())[0]

    labelled(app.button, "Explore").click().run()
    assert app.session_state["row"] == compute_story().position
    assert sentence(app).split(". ")[0] in plan
    before, action, _, after, needed, *_ = plan_table(app)["rating"]
    assert action == "·"
    assert f"rating improves from {before} to {after}" in plan
    assert "breaks its rule" in needed
    assert re.search(rf"\*\*rating\*\* from {before} to \d+, yet the advice keeps it", catch)


def test_a_demo_takes_no_file_and_stores_nothing(demo, workspace):
    app = rename(to_the_end_of_the_story(start()), "Edited")
    app.toggle(key="show baseline").set_value(False).run()
    app.session_state["graph panel"] = "Files"
    for page in ["graph", *set(PAGES) - {"graph", "share", "study"}]:
        go(app, page)
        assert not app.file_uploader, page
        assert not re.search("is saved|Your own|another tool|New applicants", all_text(app)), page
        assert page != "graph" or "Save a picture" in all_text(app)
    assert app.session_state["project"].name == "Edited"
    assert list(workspace.iterdir()) == []


@pytest.mark.parametrize("page", ["share", "study"])
def test_a_demo_has_no_page_that_gives_out_links(demo, page):
    with pytest.raises(ValueError, match=page):
        go(start(), page)


def test_one_visitors_edits_reach_no_other_even_by_address(demo):
    first = rename(to_the_end_of_the_story(start()), "Edited")
    assert start(id=first.session_state["id"]).session_state["project"].name == "Loans"
    assert to_the_end_of_the_story(start()).session_state["project"].name == "Loans"


def test_a_demo_shows_nothing_of_a_workspace_in_use(demo):
    sample_key = KEY.replace("project", "loans")
    for key in (KEY, sample_key):
        Workspace().save(key, bank()[0], None)
    token = give_link().token
    for app in (start(), start(id=KEY), start(id=sample_key).run()):
        assert "Try a sample" in all_text(app)
        assert "Confidential" not in all_text(app)
    assert titles(start(person=token)) == ["Sorry, this link doesn't work"]

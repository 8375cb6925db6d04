import re

import numpy as np
import pytest

from ceils_core import Rule
from ceils_core.sharing.links import Links
from tests.dashboard import (
    start,
)
from tests.people import KEY, PASSWORD, all_text, bank, cards, give_link
from tests.ui.browsing import mark


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)


def test_a_person_sees_their_own_row_and_nothing_of_the_table():
    app = start(person=give_link().token)
    (decision,) = cards(app, "decision")
    assert decision.startswith("The answer is no")
    assert "income31savings23" in decision
    assert re.search("What you doRaise income by .*What followsYour rating improves", cards(app)[0])
    assert [x.label for x in app.button_group] == ["Changing **income**", "Raising **savings**"]
    assert not re.search(r"P\d{3}|Confidential|not for the person|plotly", all_text(app))


def test_plans_follow_the_marks_and_the_marks_survive_a_refresh():
    token = give_link().token
    app = mark(start(person=token), "income", "impossible")
    assert cards(app)
    assert all("Raise savings" in card and "income" not in card for card in cards(app))
    again = start(person=token)
    assert cards(again) == cards(app)
    assert again.button_group(key="ease income").value == "impossible"
    mark(again, "savings", "impossible")
    assert cards(again) == []
    assert "marked impossible" in again.info[0].value


def test_marks_are_not_blamed_where_there_is_no_plan_anyway():
    project, fit = bank()
    capped = project.with_rule("income", Rule(maximum=32)).with_rule("savings", Rule(maximum=24))
    link = Links().create(KEY, capped, fit, project.data.head(1), "stuck")
    Links().mark(link.token, "income", "impossible")
    app = start(person=link.token)
    assert "no change within your reach" in app.info[0].value
    assert (cards(app), list(app.button_group)) == ([], [])


def test_one_who_was_accepted_or_cannot_be_scored_gets_no_plans():
    project, fit = bank()
    blank = project.data.head(1).assign(income=np.nan)
    links = {"The answer is yes": give_link(1)}
    links["There is no answer yet"] = Links().create(KEY, project, fit, blank, "blank")
    for verdict, link in links.items():
        app = start(person=link.token)
        assert cards(app, "decision")[0].startswith(verdict)
        assert not re.search(r"\bnan\b|None", cards(app, "decision")[0])
        assert (cards(app), list(app.button_group), list(app.error)) == ([], [], [])

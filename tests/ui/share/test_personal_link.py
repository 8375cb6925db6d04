import pytest

from ceils_core import InputError
from ceils_core.project.storage.workspace import Workspace
from ceils_core.sharing.links import Links
from ceils_ui.share import personal_link
from ceils_ui.shell.access import note_sharing
from tests.borrowers import saveable_borrowers
from tests.dashboard import (
    charts,
    decoded,
    start,
)
from tests.people import KEY, PASSWORD, all_text, bank, cards, give_link, titles
from tests.ui.browsing import REFUSAL, mark


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)


def test_revoking_reaches_a_tab_that_is_open():
    link = give_link()
    app, case = start(person=link.token), personal_link.case_of(link)
    Links().revoke(link.token)
    assert titles(mark(app, "income", "hard")) == REFUSAL
    assert cards(app, "decision") == []
    assert not case.is_open()


@pytest.mark.parametrize(
    ("kind", "token"), [("person", ""), ("person", "0" * 32), ("person", "é"), ("study", "0" * 32)]
)
def test_a_mistyped_link_is_refused_politely(kind, token):
    give_link()
    app = start(**{kind: token})
    assert titles(app) == REFUSAL
    assert not app.error


def test_a_link_stops_with_the_password(monkeypatch):
    token = give_link().token
    monkeypatch.delenv("CEILS_PASSWORD")
    assert titles(start(person=token)) == REFUSAL


def test_a_visitor_cannot_open_a_project_by_its_id():
    Workspace().save(KEY, bank()[0], None)
    app = start(person=give_link().token, id=KEY)
    assert titles(app) == ["Your decision"]
    assert "project" not in app.session_state
    del app.query_params["person"]
    assert titles(app.run()) == ["Sign in"]


def test_a_visitor_never_reads_an_errors_words(monkeypatch, caplog):
    def fail(case):
        raise InputError("Row P123 holds 77.")

    monkeypatch.setattr(personal_link, "show_case", fail)
    app = start(person=give_link().token)
    assert "went wrong" in app.error[0].value
    assert "P123" not in all_text(app)
    assert "P123" in caplog.text


def test_a_link_keeps_the_projects_clocks_paces_groups_and_horizon():
    project, fit = saveable_borrowers(horizon=12, policies=("debt >= 1000",))
    note_sharing()
    row = project.data.head(1)
    link, result = (
        Links().create(KEY, project, fit, row, "row 0"),
        project.explainer(fit).explain(row),
    )
    kept = personal_link.case_of(link).project
    assert (kept.horizon, kept.facts, kept.policies) == (12, project.facts, project.policies)
    app, months = start(person=link.token), int(result.months.item())
    assert f"Over {months} months, lower debt by" in cards(app)[0]
    assert len(decoded(charts(app)[0]["data"][0]["y"])) == months + 1
    assert not any("month" in card for card in cards(mark(app, "taking time", "impossible")))

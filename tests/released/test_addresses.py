"""Addresses that people have bookmarked or been sent lead to the same things."""

import pytest

from tests.dashboard import go, plan_table, start
from tests.people import PASSWORD, all_text, cards, sign_in, titles

PROJECT = "project-00000000c401b070"
PERSON_B = "28fdfeb7354730a8afdabd4db82cbba2"
STUDY = "90873e6c2cc8f1451308fdc0617e1da5"
FINISHED = "17beb8d5b09d907a3a913dab5a484781"


@pytest.fixture(autouse=True)
def hosted(stored_workspace, monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)


def test_a_project_and_its_study():
    app = go(sign_in(start(id=PROJECT)), "explain")
    assert list(plan_table(app)) == ["age", "income (€)", "debt", "dti", "grade", "job"]
    go(app, "study").query_params["number"] = "1"
    assert "Scripted participants" in all_text(app.run())
    assert "All studies" in all_text(app)


def test_a_personal_link():
    (decision,) = cards(start(person=PERSON_B), "decision")
    assert decision.startswith("About your loan.The answer is no")


def test_a_participant_who_finished():
    assert titles(start(study=STUDY, participant=FINISHED)) == ["Thank you"]

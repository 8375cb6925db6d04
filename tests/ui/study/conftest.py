import pytest

from ceils_core.study.database import default_database
from ceils_ui.study import case_editor


@pytest.fixture
def database():
    return default_database()


@pytest.fixture(autouse=True)
def few_candidates(monkeypatch):
    monkeypatch.setattr(case_editor, "SEARCHED", 12)


@pytest.fixture
def hosted(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", "a phrase for this test")

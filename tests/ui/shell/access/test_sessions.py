import pytest

from ceils_core import InputError
from ceils_ui.shell.access import sessions
from tests.people import PASSWORD


@pytest.fixture
def password(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)


def test_attempts_come_back_and_sessions_run_out():
    now = [0.0]
    store = sessions.SessionStore(lambda: now[0])
    for _ in range(10):
        with pytest.raises(InputError, match="not the password"):
            store.sign_in("wrong", "right")
    now[0] = 299
    with pytest.raises(InputError, match="in 1 second"):
        store.sign_in("right", "right")
    now[0] = 300
    kept, returned = (store.sign_in("right", "right") for _ in range(2))
    store.sign_out(returned)
    assert [store.is_valid(x) for x in (kept, returned, "", "right")] == [True] + [False] * 3
    now[0] += 12 * 3600
    assert not store.is_valid(kept)

import os
import runpy

import pytest
import streamlit as st
from streamlit import config
from streamlit.testing.v1 import AppTest
from streamlit.web import cli

from ceils_core import InputError
from ceils_core.project.storage.workspace import Workspace
from ceils_ui.cli import main
from ceils_ui.shell.access import sessions, startup
from ceils_ui.shell.paths import SITE
from tests.dashboard import start, unescaped
from tests.people import KEY, PASSWORD, all_text, bank, give_link, sign_in, titles

START = ["A model said no. What can this person really do about it?"]
LOCKED = ["These pages are locked"]


@pytest.fixture(autouse=True)
def new_server(monkeypatch):
    monkeypatch.setattr(sessions, "store", sessions.SessionStore())


@pytest.fixture
def password(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)


def listen_on(monkeypatch, address):
    option = config.get_config_options()["server.address"]
    monkeypatch.setattr(option, "_get_val_func", lambda: address)


def test_only_the_password_opens_the_project_that_was_asked_for(password):
    Workspace().save(KEY, bank()[0], None)
    app = start(id=KEY)
    for wrong in ("", PASSWORD[:-1], PASSWORD.upper()):
        assert titles(sign_in(app, wrong)) == ["Sign in"]
        assert app.error[0].value == "That is not the password."
    assert "project" not in app.session_state
    assert "Confidential" not in all_text(app)
    assert titles(sign_in(app)) == START
    assert app.session_state["project"].name == "Confidential table"


def test_a_new_tab_earns_no_new_attempts_and_those_inside_stay(password, monkeypatch):
    inside = sign_in(start())
    monkeypatch.setattr(sessions, "MOST_WRONG", 2)
    for _ in range(2):
        sign_in(start(), "wrong")
    app = sign_in(start())
    assert titles(app) == ["Sign in"]
    assert "Try again in 5 minutes" in app.error[0].value
    assert titles(inside.run()) == START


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


def test_once_a_link_is_shared_no_password_means_locked():
    assert titles(start()) == START
    give_link()
    app = start()
    assert titles(app) == LOCKED
    assert "CEILS_PASSWORD" in unescaped(app.markdown[0])


@pytest.mark.parametrize(
    ("address", "headers", "shown"),
    [
        ("127.0.0.1", {"host": "localhost:8501"}, START),
        ("::1", {"host": "[::1]:8501"}, START),
        ("0.0.0.0", {}, LOCKED),
        ("::", {"host": "localhost"}, LOCKED),
        (None, {"host": "localhost"}, LOCKED),
        ("127.0.0.1", {"host": "example.org"}, LOCKED),
        ("127.0.0.1", {"host": "127.0.0.1:8501", "x-forwarded-for": "192.0.2.1"}, LOCKED),
    ],
)
def test_an_unprotected_server_shows_pages_on_loopback_only(monkeypatch, address, headers, shown):
    listen_on(monkeypatch, address)
    monkeypatch.setattr(type(st.context), "headers", headers)
    assert titles(start()) == shown


@pytest.mark.parametrize(
    ("claims", "analysts", "shown"),
    [
        ({"email": "One@example.org", "email_verified": True}, "x@y.z, one@example.org", START),
        ({"email": "two@example.org", "email_verified": True}, "one@example.org", ["Sign in"]),
        ({"email": "one@example.org", "email_verified": False}, "one@example.org", ["Sign in"]),
        ({"email": "one@example.org", "is_logged_in": False}, "one@example.org", ["Sign in"]),
        ({"email": "one@example.org", "email_verified": True}, "", ["Sign in"]),
    ],
)
def test_sign_in_admits_only_listed_addresses(monkeypatch, claims, analysts, shown):
    monkeypatch.setenv("CEILS_ANALYSTS", analysts)
    monkeypatch.setattr(st, "user", {"is_logged_in": True} | claims)
    app = AppTest.from_file(SITE / "app.py", default_timeout=60)
    app.secrets["auth"] = {"client_id": "test"}
    assert titles(app.run()) == shown


@pytest.mark.parametrize(
    ("flags", "secret", "starts"),
    [
        (["--host", "0.0.0.0"], "", False),
        (["--host", ""], "", False),
        (["--host", "::1"], "", True),
        (["--host", "0.0.0.0"], PASSWORD, True),
        (["--host", "0.0.0.0", "--demo"], "", True),
    ],
)
def test_the_command_refuses_to_expose_an_open_server(monkeypatch, capsys, flags, secret, starts):
    started = []
    monkeypatch.setattr(cli, "main", lambda arguments, **_: started.append(arguments[-1]))
    monkeypatch.setattr(os, "environ", os.environ | {"CEILS_PASSWORD": secret})
    assert main(["app", *flags]) == (0 if starts else 2)
    assert started == [f"--server.address={flags[1]}"] * starts
    assert ("CEILS_PASSWORD" in capsys.readouterr().err) != starts


def test_a_server_that_streamlit_was_told_to_expose_stops_at_once(monkeypatch):
    listen_on(monkeypatch, "0.0.0.0")
    with pytest.raises(SystemExit, match="Set CEILS_PASSWORD"):
        runpy.run_path(SITE / "app.py")
    monkeypatch.setenv("CEILS_PASSWORD", PASSWORD)
    assert "app" in runpy.run_path(SITE / "app.py")


@pytest.mark.parametrize("url", ["example.org", "https://", "https://example.org/?a=1"])
def test_the_command_names_a_public_address_that_would_break_links(monkeypatch, capsys, url):
    monkeypatch.setattr(cli, "main", lambda *_, **__: None)
    monkeypatch.setenv("CEILS_PUBLIC_URL", url)
    assert main(["app"]) == 2
    assert "CEILS_PUBLIC_URL must be" in capsys.readouterr().err
    monkeypatch.setenv("CEILS_PUBLIC_URL", "https://example.org:8443/loans/")
    assert main(["app"]) == 0


def test_the_command_counts_sign_in_as_protection(monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(startup, "find_spec", lambda name: True)
    monkeypatch.setattr(cli, "main", lambda *_, **__: None)
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".streamlit").mkdir()
    for secrets, code in (("auth = [", 2), ("[other]", 2), ("[auth]", 0)):
        (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
        assert main(["app", "--host", "0.0.0.0"]) == code
    monkeypatch.setattr(startup, "find_spec", lambda name: None)
    assert main(["app"]) == 2
    assert "streamlit[auth]" in capsys.readouterr().err

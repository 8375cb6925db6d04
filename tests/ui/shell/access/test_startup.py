import os
import runpy

import pytest
from streamlit.web import cli

from ceils_ui.cli import main
from ceils_ui.shell.access import startup
from ceils_ui.shell.paths import SITE
from tests.people import PASSWORD
from tests.ui.browsing import listen_on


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

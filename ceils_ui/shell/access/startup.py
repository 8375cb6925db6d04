"""Refusing to start a server that is set up to be open to all, or to give out broken links."""

import contextlib
import re
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

import streamlit as st

from ceils_core import InputError
from ceils_ui.shell.access import settings
from ceils_ui.shell.paths import SITE


def check_command(host: str | None) -> None:
    """Before Streamlit starts. Asking `st.secrets` then would load its settings twice."""
    _check(host is None or settings.is_loopback(host), _secrets_have_sign_in())


def check_server() -> None:
    """Once Streamlit has read all its flags, files and variables, and before it serves anything."""
    try:
        _check(settings.is_loopback(st.get_option("server.address")), settings.has_sign_in())
    except InputError as error:
        sys.exit(f"CEILS Studio has stopped. {error}")


def _check(on_loopback: bool, has_sign_in: bool) -> None:
    if not (on_loopback or has_sign_in or settings.password() or settings.is_demo()):
        raise InputError(
            "On that address, other computers could open your projects. Set CEILS_PASSWORD or set "
            "up sign-in first, or run `ceils app --demo`."
        )
    if has_sign_in and not find_spec("authlib"):
        raise InputError("Sign-in needs Authlib. Install it with: pip install 'streamlit[auth]'")
    if (url := settings.public_url()) and not re.fullmatch(r"https?://[^\s/?#][^\s?#]*", url):
        raise InputError(
            f"CEILS_PUBLIC_URL must be an address such as https://ceils.example.org; got {url!r}."
        )


def _secrets_have_sign_in() -> bool:
    for folder in (Path.home(), Path.cwd(), SITE):
        with contextlib.suppress(OSError, ValueError):
            if "auth" in tomllib.loads((folder / ".streamlit/secrets.toml").read_text("utf-8")):
                return True
    return False

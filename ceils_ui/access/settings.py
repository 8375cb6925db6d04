"""How this server is set up to be reached."""

import contextlib
import ipaddress
import os
import tomllib
from pathlib import Path

import streamlit as st

from ceils_core.project.workspace import Workspace
from ceils_ui.paths import SITE

HOW_TO_PROTECT = "Set CEILS_PASSWORD, or set up sign-in, and start the server again."


def is_demo() -> bool:
    return os.environ.get("CEILS_DEMO") == "1"


def password() -> str:
    return os.environ.get("CEILS_PASSWORD", "")


def has_sign_in() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


def will_have_sign_in() -> bool:
    """Before the server starts. Asking `st.secrets` then would load Streamlit's settings twice."""
    for folder in (Path.home(), Path.cwd(), SITE):
        with contextlib.suppress(OSError, ValueError):
            if "auth" in tomllib.loads((folder / ".streamlit/secrets.toml").read_text("utf-8")):
                return True
    return False


def analysts() -> set[str]:
    """The e-mail addresses that may sign in."""
    return set(os.environ.get("CEILS_ANALYSTS", "").lower().replace(",", " ").split())


def is_protected() -> bool:
    return has_sign_in() or bool(password())


def is_loopback(address: str | None) -> bool:
    """Given no address, Streamlit listens on all of them."""
    try:
        return address == "localhost" or ipaddress.ip_address(address or "").is_loopback
    except ValueError:
        return False


def sharing_marker() -> Path:
    """It exists once a link has been given out."""
    return Workspace().folder / "shared"

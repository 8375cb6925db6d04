"""How this server is set up to be reached."""

import ipaddress
import os
from pathlib import Path

import streamlit as st

from ceils_core.project.storage.workspace import Workspace


def is_demo() -> bool:
    return os.environ.get("CEILS_DEMO") == "1"


def password() -> str:
    return os.environ.get("CEILS_PASSWORD", "")


def public_url() -> str:
    return os.environ.get("CEILS_PUBLIC_URL", "")


def has_sign_in() -> bool:
    return st.secrets.load_if_toml_exists() and "auth" in st.secrets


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

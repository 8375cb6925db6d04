"""Who may see what. Pages that give out links, or answer them, need only these functions."""

from typing import NoReturn
from urllib.parse import urlencode, urlsplit

import streamlit as st

from ceils_core import InputError
from ceils_core.table.io.atomic import write_atomically
from ceils_ui.shell.access import settings

MARKER_TEXT = b"Links were shared from this workspace, so CEILS Studio always asks who is there.\n"


def may_share() -> bool:
    """If not, the page says why."""
    if settings.is_demo():
        st.info("This demo stores nothing, so it makes no links.", icon=":material/link_off:")
        return False
    if not settings.is_protected():
        st.info(
            "Links need a password first, or whoever got one could also open your tables. Stop the "
            "server, and put `CEILS_PASSWORD='a long phrase'` before the command that starts it. "
            "Your work is kept.",
            icon=":material/lock:",
        )
    return settings.is_protected()


def note_sharing() -> None:
    """From now on the analyst's pages stay shut without a password, even to this computer."""
    marker = settings.sharing_marker()
    try:
        marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't use the workspace {marker.parent}: {error.strerror}.") from error
    write_atomically(marker, MARKER_TEXT)


def link(**query: str) -> str:
    """At CEILS_PUBLIC_URL if that is set, and else at the address in the analyst's browser."""
    here = urlsplit(st.context.url or f"http://localhost:{st.get_option('server.port')}")
    usual = f"{here.scheme}://{here.netloc}/{st.get_option('server.baseUrlPath').strip('/')}"
    return f"{(settings.public_url() or usual).rstrip('/')}/?{urlencode(query)}"


def is_local(address: str) -> bool:
    return settings.is_loopback(urlsplit(address).hostname)


def refuse() -> NoReturn:
    """The same words whatever is wrong, so that they tell nothing about any other link."""
    st.title("Sorry, this link doesn't work", anchor=False)
    st.markdown(
        "It may have been withdrawn, or part of it may have been lost in copying. Please check "
        "that you have all of it, or ask the person who sent it for a new one."
    )
    st.stop()

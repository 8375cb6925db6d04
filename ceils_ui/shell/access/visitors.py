"""Answering a personal or a study link, with nothing else in reach."""

import logging

import streamlit as st

from ceils_ui.share.personal_link import show_personal_link
from ceils_ui.shell import access
from ceils_ui.shell.access import settings
from ceils_ui.study.participant import show_study

KINDS = ("study", "person")


def is_visitor() -> bool:
    return any(kind in st.query_params for kind in KINDS)


def show_visit() -> None:
    if settings.is_demo() or not settings.is_protected():
        access.refuse()
    try:
        if "study" in st.query_params:
            show_study(st.query_params["study"])
        else:
            show_personal_link(st.query_params["person"])
    except Exception:  # An error's words may quote other people's rows.
        logging.getLogger(__name__).exception("A visitor's page failed")
        st.error("Sorry, something went wrong on our side. Please try again in a moment.")

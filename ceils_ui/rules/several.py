"""One decision for many features."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ceils_core import InputError
from ceils_core.present import wording
from ceils_core.project.edits import rule_edits
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import FROZEN, MODES, Mode
from ceils_ui.rules.controls import LIMIT_HELP
from ceils_ui.rules.summary import PERIODS
from ceils_ui.shell import state
from ceils_ui.shell.widgets import optional_number, show_refusal


def set_several(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="several"):
        st.multiselect(
            "Set one rule for several features",
            [name for name in project.features if name not in project.formulas],
            key="several features",
            placeholder="Pick them, or type part of their names",
        )
        mode = st.selectbox(
            "Their rule",
            MODES,
            index=MODES.index("immutable"),
            format_func=wording.MODE_NAMES.__getitem__,
            key="several mode",
            width=150,
        )
        if mode not in FROZEN:
            label = "Each grows by" if mode == "clock" else "Their pace"
            optional_number(label, key="pace of several", placeholder="as it is", width=110)
            st.selectbox(
                "In what time", PERIODS, key="several period", label_visibility="hidden", width=120
            )
        if mode not in (*FROZEN, "clock"):
            st.text_input(
                "Their largest change",
                key="limit of several",
                placeholder="as it is",
                help=LIMIT_HELP,
                width=170,
            )
        st.button("Set them", on_click=_set_all)
    show_refusal("several")


def _set_all() -> None:
    """All of them or, if the rule doesn't suit one, none."""
    entries, project = st.session_state, state.current()
    names, mode = entries["several features"], entries["several mode"]
    try:
        if not names:
            raise InputError("Pick the features first.")
        details = _details(mode)
        for feature in [state.feature(project, name) for name in names]:
            project = rule_edits.set_mode(project, feature, mode)
            rule = replace(project.rules[feature.name], **details)
            project = rule_edits.set_rule(project, feature, rule)
    except InputError as error:
        entries.refusal = ("several", f"{error} Nothing was changed.")
        return
    entries["several features"] = []
    state.update(project)
    st.toast(f"The rule is set for {wording.count(len(names), 'feature')}.")


def _details(mode: Mode) -> dict[str, Any]:
    """Those that were typed, and that the mode uses."""
    entries, details = st.session_state, dict[str, Any]()
    if mode not in FROZEN and (amount := entries.get("pace of several")) is not None:
        details["pace"] = amount / PERIODS[entries["several period"]]
    limit = rule_edits.read_limit(entries.get("limit of several", ""))
    if limit is not None and mode in ("actionable", "increase_only"):
        details["max_increase"] = limit
    if limit is not None and mode in ("actionable", "decrease_only"):
        details["max_decrease"] = limit
    return details

"""Controls for each feature's kind."""

from dataclasses import replace
from typing import Any

import streamlit as st

from ceils_core import Column, InputError, Rule
from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import ONE_WAY
from ceils_core.table.columns import KINDS, Feature, describe
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import (
    bound,
    name_with_note,
    optional_number,
    show_refusal,
    table_header,
)

WIDTHS = [4.0, 2.0, 3.0]


def kinds_editor(project: Project) -> None:
    detail = "A plan moves a number by whole steps. An ordered category moves along its order."
    features = []
    for name in project.features:
        try:
            features.append(state.feature(project, name))
        except InputError as error:
            st.error(escape_markdown(error), icon=":material/error:")
    with st.expander("Kinds, steps and orders", key="kinds"):
        table_header(WIDTHS, ("Feature", None), ("Kind", None), ("Step or order", detail))
        for feature in features:
            _kind_row(project, feature)
            show_refusal(*(f"{box} {feature.name}" for box in ("kind", "step", "order")))


def _kind_row(project: Project, feature: Feature) -> None:
    name, shown = feature.name, escape_markdown(feature.name)
    name_box, kind_box, detail_box = st.columns(WIDTHS, vertical_alignment="center")
    with name_box:
        blanks = int(project.prepared.blanks[name].sum())
        note = f"; {wording.count(blanks, 'blank')}" if blanks else ""
        name_with_note(name, wording.summary(feature) + note)
    two_levels = len(feature.levels) == 2
    codes = project.columns.get(name, Column()).special
    with kind_box:
        bound(
            st.selectbox,
            f"Kind of {shown}",
            [kind for kind in KINDS if not (two_levels and kind == "ordered")],
            key=f"kind {name}",
            value=feature.kind,
            save=lambda kind: _save_kind(
                name, Column(kind, special=codes) if kind in ("number", "whole") else Column(kind)
            ),
            format_func=wording.KIND_NAMES.get,
            label_visibility="collapsed",
        )
    with detail_box:
        if not feature.is_category:
            bound(
                optional_number,
                f"Step of {shown}",
                key=f"step {name}",
                value=feature.step,
                save=lambda step: _save_column(
                    name, Column(feature.kind, step=step, special=codes)
                ),
                label_visibility="collapsed",
                width=170,
                step=1.0 if feature.kind == "whole" else feature.step,
            )
        elif feature.has_direction:
            _order_editor(feature)


def _order_editor(feature: Feature) -> None:
    name, levels = feature.name, list(feature.levels)

    def move_up(position: int) -> None:
        order = [
            *levels[: position - 1],
            levels[position],
            levels[position - 1],
            *levels[position + 1 :],
        ]
        _save_kind(name, Column("ordered", order=order))

    preview = " → ".join(wording.label(level) for level in levels)
    with st.popover(escape_markdown(preview), width="stretch", key=f"order {name}", wrap=False):
        st.caption("From lowest to highest. Press a level to move it up the list.")
        for position, level in enumerate(levels):
            st.button(
                escape_markdown(wording.label(level)),
                key=f"level {position} of {name}",
                icon=":material/arrow_upward:",
                type="tertiary",
                disabled=position == 0,
                on_click=move_up,
                args=(position,),
            )


def _save_column(name: str, column: Column, **also: Any) -> None:
    project = state.current()
    describe(project.data[name], column)
    state.change(columns={**project.columns, name: column}, **also)


def _save_kind(name: str, column: Column) -> None:
    """Bounds and directions mean something else now, so the rule must be confirmed again."""
    project = state.current()
    old = project.rules.get(name, Rule())
    keeps_mode = old.mode not in ONE_WAY or describe(project.data[name], column).has_direction
    rule = (
        replace(old, minimum=None, maximum=None, levels=None) if keeps_mode else Rule("immutable")
    )
    confirmed = project.confirmed if rule == old == Rule() else project.confirmed - {name}
    _save_column(name, column, rules={**project.rules, name: rule}, confirmed=confirmed)

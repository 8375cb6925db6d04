"""The project's conditions and groups, in plain words."""

from functools import partial

import streamlit as st

from ceils_core import InputError
from ceils_core.fingerprint import fingerprint
from ceils_core.present import wording
from ceils_core.project.edits import rule_edits
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.stated import Stated, describe_constraint
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound, name_with_note, show_refusal

STANDINGS = {True: "A fact", False: "May be lifted"}
STANDING_HELP = (
    "Every plan obeys both kinds. When a row has no plan, the way out may suggest lifting a "
    "condition, but never a fact."
)


def stated_list(project: Project) -> None:
    # In an order that doesn't change when one becomes a fact.
    everything = sorted([*project.facts, *project.policies], key=describe_constraint)
    if not everything:
        st.caption("There are none yet, so a plan may combine any values.")
    for stated in everything:
        key, words = f"stated {fingerprint(stated)}", describe_constraint(stated)
        row = st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", key=f"row of {key}"
        )
        with row.container():
            name_with_note(words, how_it_fits(project, stated))
        with row.container(horizontal=True, width="content", wrap=False, gap="xsmall"):
            bound(
                st.segmented_control,
                f"Standing of {escape_markdown(words)}",
                list(STANDINGS),
                key=key,
                value=stated in project.facts,
                save=partial(_mark, stated),
                format_func=STANDINGS.get,
                required=True,
                label_visibility="collapsed",
            )
            st.button(
                "Remove", key=f"remove {key}", type="tertiary", on_click=_remove, args=(stated,)
            )
        show_refusal(key)


def how_it_fits(project: Project, stated: Stated) -> str:
    def count() -> str:
        try:
            broken = rule_edits.rows_breaking(project, stated)
        except InputError as error:
            return f"It has no effect. {error}"
        if not broken:
            return "No row of the table breaks it."
        return (
            f"It is broken by {broken:,} of the table's {wording.count(len(project.data), 'row')}. "
            "Such a row may stay as it is or come closer."
        )

    return state.remember(f"fit of {fingerprint(stated)}", project.feature_key, count)


def _mark(stated: Stated, is_fact: bool) -> None:
    state.update(rule_edits.mark(state.current(), stated, is_fact=is_fact))


def _remove(stated: Stated) -> None:
    state.update(rule_edits.remove(state.current(), stated))

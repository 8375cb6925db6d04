"""The project's conditions and groups, in plain words."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from ceils_core import InputError, Together
from ceils_core.fingerprint import fingerprint
from ceils_core.present import wording
from ceils_core.present.conditions import in_words
from ceils_core.project.edits import rule_edits
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.stated import Stated, names_of
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound, show_refusal

STANDINGS = {True: "A fact", False: "May be lifted"}
STANDING_HELP = (
    "Every plan obeys both kinds. When a row has no plan, the way out may suggest lifting a "
    "condition, but never a fact."
)


def stated_list(project: Project, edit: Callable[[Stated], None] | None = None) -> None:
    # In an order that doesn't change when one becomes a fact.
    everything = sorted([*project.facts, *project.policies], key=in_words)
    if not everything:
        st.caption("There are none yet, so a plan may combine any values.")
    for stated in everything:
        key, words = f"stated {fingerprint(stated)}", in_words(stated)
        row = st.container(
            horizontal=True, vertical_alignment="center", gap="xsmall", key=f"row of {key}"
        )
        with row.container():
            fit = escape_markdown(how_it_fits(project, stated))
            st.markdown(f"{stressed(stated)}  \n:small[:gray[{fit}]]")
        with row.container(horizontal=True, vertical_alignment="center", width="content"):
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
            if edit:
                # The form has no place for a group's own list of combinations.
                is_listed = isinstance(stated, Together) and stated.combinations is not None
                st.button(
                    "Edit",
                    key=f"edit {key}",
                    type="tertiary",
                    on_click=edit,
                    args=(stated,),
                    disabled=is_listed,
                )
            st.button(
                "Remove", key=f"remove {key}", type="tertiary", on_click=_remove, args=(stated,)
            )
        show_refusal(key)


def stressed(stated: Stated) -> str:
    """Markdown with its names in bold, since long ones run into the words between them."""
    return in_words(stated, lambda text: f"**{escape_markdown(text.strip())}**")


def how_it_fits(project: Project, stated: Stated) -> str:
    def count() -> str:
        dropped = [x for x in names_of(stated) if x in project.data and x not in project.features]
        why = f"{wording.join(dropped)} {'are not features' if dropped[1:] else 'is not a feature'}"
        if not (left := project.in_force([stated])):
            return f"It has no effect, since {why}."
        try:
            broken = rule_edits.rows_breaking(project, left[0])
        except InputError as error:
            return f"No plan can be made until it is edited or removed. {error}"
        if dropped:
            return f"It binds the other columns only, since {why}."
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

"""Values that need mending, with one button for each kind of fault."""

from functools import partial

import streamlit as st

from ceils_core import InputError
from ceils_core.analysis.flags import Flag, column_flags
from ceils_core.fingerprint import fingerprint
from ceils_core.project import guess
from ceils_core.project.edits import column_edits
from ceils_core.project.project import Project
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown

MENDS = {
    "stray": ("Words among numbers, which stop the fit", "Make them blanks"),
    "spelling": ("Labels that differ only in case or spacing", "Merge them"),
    "missing": ("Labels that may stand for missing", "Mark them as missing"),
}


def checks_card(project: Project) -> None:
    flags = [flag for name in project.data for flag in _flags(project, name)]
    repeated = project.table.origin.repeated if project.table.origin else ()
    for name, formula in project.formulas.items():
        if set(project.graph.predecessors(name)) != set(formula.names):
            fault = f"{name} is declared to be {formula}, which must be its only causes."
            st.warning(escape_markdown(f"{fault} Put them back, or remove the formula below."))
    if not (flags or repeated):
        return
    with st.card("Worth a look", border=True, height="content"):
        for name in repeated:
            st.markdown(
                f":material/flag: More than one column is headed **{escape_markdown(name)}**, so "
                "they are numbered. You can give each a name of its own below."
            )
        for kind in MENDS:
            _flag_row(kind, [flag for flag in flags if flag.kind == kind])


def _flags(project: Project, name: str) -> list[Flag]:
    if name not in (*project.features, project.target):
        return []
    changes = project.preparation.recodes.get(name), project.preparation.cutoffs.get(name)
    key = fingerprint(project.table.key, column_edits.file_name(project, name), changes)
    flags = column_flags(project.prepared.unfilled[name])
    return state.remember(f"flags {name}", key, partial(list[Flag], flags))


def _flag_row(kind: str, flags: list[Flag]) -> None:
    if not flags:
        return
    title, label = MENDS[kind]
    where = ", ".join(
        f"{escape_markdown(flag.column)} :gray[({escape_markdown(flag.found)})]" for flag in flags
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/flag: **{title}:** {where}", width="stretch")
        st.button(label, key=f"mend {kind}", on_click=_mend, args=(flags,))


def _mend(flags: list[Flag]) -> None:
    project = state.current()
    for flag in flags:
        try:
            project = column_edits.recode(project, flag.column, flag.recodes)
        except InputError as error:
            st.toast(escape_markdown(error), icon=":material/block:")
    state.update(guess.after_mending(state.current(), project))

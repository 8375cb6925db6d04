"""The flags on a table, each with the button that mends it."""

from functools import partial

import numpy as np
import streamlit as st

from ceils_core import InputError
from ceils_core.analysis.flags import Flag, column_flags, leak_flags
from ceils_core.fingerprint import fingerprint
from ceils_core.present import wording
from ceils_core.project.edits import column_edits
from ceils_core.project.project import Project
from ceils_core.table.columns import is_numeric
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown

MENDS = {"missing": "Mark as missing", "spelling": "Merge them"}
UNUSED = {"id": "an id", "constant": "constant", "date": "dates", "text": "free text"}


def checks_card(project: Project) -> None:
    with st.spinner("Checking the columns…"):
        flags = _flags(project)
    in_use = [flag for flag in flags if flag.column in (*project.features, project.target)]
    unused = [flag for flag in flags if flag not in in_use and flag.kind in UNUSED]
    repeated = project.table.origin.repeated if project.table.origin else ()
    for name, formula in project.formulas.items():
        if set(project.graph.predecessors(name)) != set(formula.names):
            fault = f"{name} is declared to be {formula}, which must be its only causes."
            st.warning(escape_markdown(f"{fault} Put them back, or remove the formula below."))
    if unused:
        names = [f"{flag.column} ({UNUSED[flag.kind]})" for flag in unused[:30]]
        st.caption(escape_markdown(f"Not used as features: {wording.join(names)}."))
    if not (in_use or repeated):
        return
    with st.card("Worth a look", border=True, height="content"):
        for name in repeated:
            st.markdown(
                f":material/flag: More than one column is headed **{escape_markdown(name)}**, so "
                "they are numbered. You can give each a name of its own below."
            )
        for flag in sorted(in_use, key=lambda flag: flag.kind != "leak"):
            _flag_row(project, flag)


def _flags(project: Project) -> list[Flag]:
    data, flags = project.prepared.unfilled, []
    for name in data:
        changes = project.preparation.recodes.get(name), project.preparation.cutoffs.get(name)
        key = fingerprint(project.table.key, column_edits.file_name(project, name), changes)
        flags += state.remember(f"flags {name}", key, partial(column_flags, data[name]))
    key = fingerprint(project.data_key, project.features, project.target, project.desired)
    return flags + state.remember("leaks", key, lambda: _leaks(project))


def _leaks(project: Project) -> list[Flag]:
    if not project.has_outcome:
        return []
    cells = project.data[project.target]
    outcome = cells if is_numeric(cells) and cells.nunique() > 2 else cells == project.desired
    known = np.where(cells.isna(), np.nan, outcome.to_numpy(dtype=float, na_value=np.nan))
    return leak_flags(project.prepared.unfilled, project.features, known)


def _flag_row(project: Project, flag: Flag) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        name, message = escape_markdown(flag.column), escape_markdown(flag.message)
        st.markdown(f":material/flag: **{name}** {message}", width="stretch")
        if flag.recodes or flag.column in project.features:
            label = MENDS.get(flag.kind, "Leave it out")
            st.button(label, key=f"mend {flag.kind} {flag.column}", on_click=_mend, args=(flag,))


def _mend(flag: Flag) -> None:
    project = state.current()
    try:
        if flag.recodes:
            state.update(column_edits.recode(project, flag.column, flag.recodes))
        else:
            state.update(project.with_features(set(project.features) - {flag.column}))
    except InputError as error:
        st.toast(escape_markdown(error), icon=":material/block:")

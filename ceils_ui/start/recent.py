"""The projects in the workspace, and opening a project file."""

from collections import Counter
from dataclasses import replace

import streamlit as st

from ceils_core import InputError
from ceils_core.present import wording
from ceils_core.project.api import read_project
from ceils_core.project.storage.workspace import Entry, Workspace
from ceils_core.project.table import Table
from ceils_core.sharing.links import Links
from ceils_ui.shell import autosave, state
from ceils_ui.shell.markdown import escape_markdown

SHOWN = 4


def recent_projects() -> None:
    if not (entries := Workspace().recent()):
        return
    st.subheader(
        "Your projects", anchor=False, help=escape_markdown(f"Kept in {Workspace().folder}")
    )
    shared = Counter(link.project_key for link in Links().listed()[0])
    with st.container(gap="xsmall"):
        everything = st.session_state.get("all projects")
        for entry in entries if everything else entries[:SHOWN]:
            _entry_row(entry, shared[entry.key])
        if len(entries) > SHOWN:
            st.toggle(f"Show all {len(entries)}", key="all projects")


def _entry_row(entry: Entry, links: int) -> None:
    name = escape_markdown(entry.name)
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        note = entry.fault or f"{entry.summary} · {entry.saved:%d %b %Y, %H:%M}"
        st.markdown(f"**{name}** &nbsp; :small[:gray[{escape_markdown(note)}]]", width="stretch")
        opened = st.button("Open", key=f"resume {entry.key}", disabled=bool(entry.fault))
        with st.popover("Delete", type="tertiary", key=f"menu {entry.key}"):
            st.markdown(f"Delete **{name}**, with its copy of the table? This can't be undone.")
            if links:
                st.markdown(f"That also revokes its {wording.count(links, 'personal link')}.")
            st.button("Delete it", key=f"delete {entry.key}", on_click=_delete, args=(entry.key,))
    if opened:
        autosave.begin_stored(entry.key)
        continue_project()


def _delete(key: str) -> None:
    try:
        Links().revoke(*(link.token for link in Links().of_project(key)))
        Workspace().delete(key)
    except InputError as error:
        st.toast(escape_markdown(error), icon=":material/error:")
        return
    if autosave.place().key == key:
        autosave.forget()


def project_uploader() -> None:
    if not (upload := st.file_uploader("A project file that was saved earlier.", type=["ceils"])):
        return
    with st.spinner("Opening the project…"):
        project = read_project(upload)
        if not project.table.frame.index.is_unique or project.table.frame.index.nlevels > 1:
            # Python allows what the dashboard doesn't: rows that can't be told apart by one name.
            trained, table = (
                project.current_training,
                Table(project.table.frame.reset_index(drop=True)),
            )
            project = replace(project, table=table)
            project = project.with_training(trained) if trained else project
        state.open_project(project)
    continue_project()


def continue_project() -> None:
    """Go to where the work stands."""
    st.switch_page(f"pages/{'data' if state.current().unconfirmed else 'explain'}.py")

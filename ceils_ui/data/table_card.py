"""The table as it was read, and the file of new applicants."""

import streamlit as st

from ceils_core.present import wording
from ceils_core.project import guess
from ceils_core.project.edits import column_edits
from ceils_core.project.project import Project
from ceils_core.project.storage.workspace import same_choices
from ceils_core.project.table import Table
from ceils_core.table.io.read import Reading
from ceils_ui.data.reading import reading_controls, show_notes
from ceils_ui.data.upload import table_uploader
from ceils_ui.shell import autosave, state
from ceils_ui.shell.markdown import escape_markdown

PREVIEW_ROWS = 200


def table_card(project: Project) -> None:
    data, origin = project.data, project.table.origin
    size = f"{wording.count(len(data), 'row')} and {wording.count(data.shape[1], 'column')}"
    with st.card(escape_markdown(project.name), caption=size, border=True, height="content"):
        st.dataframe(data.head(PREVIEW_ROWS), height=212, placeholder="", alt="The first rows")
        if origin:
            show_notes(origin)
        if origin and origin.content:
            with st.expander("Read it another way", key="reading"):
                reading_controls(origin.content, origin.asked, _read_again, "reading")


def _read_again(asked: Reading) -> None:
    project = state.current()
    origin = project.table.origin
    assert origin
    assert origin.content
    table = Table.read(origin.content, origin.name, asked)
    if list(table.frame) == list(project.table.frame):
        state.update(column_edits.with_table(project, table))
    elif same_choices(project, guess.new_project(project.name, project.table)):
        state.update(guess.new_project(project.name, table))
    else:
        state.open_project(guess.new_project(f"{origin.name} (read again)", table))
        autosave.place().notice = (
            f"Read this way, the file has other columns, so it is a new project. Your work on "
            f"{project.name!r} is kept, and Start lists it."
        )


def applicants_card(project: Project) -> None:
    caption = "A second file with the same columns is explained without fitting again."
    with st.card("New applicants", caption=caption, border=True, height="content"):
        if applicants := project.applicants:
            name = applicants.origin.name if applicants.origin else "The file"
            with st.container(horizontal=True, vertical_alignment="center"):
                rows = wording.count(len(applicants.frame), "row")
                st.markdown(f"**{escape_markdown(name)}** has {rows}.", width="content")
                st.page_link("pages/cohort.py", label="Explain them", icon=":material/groups:")
                st.button("Remove", type="tertiary", on_click=lambda: state.change(applicants=None))
            if applicants.origin:
                show_notes(applicants.origin)
        elif table_uploader("They need no outcome.", "applicants file", _accept_applicants):
            st.rerun()


def _accept_applicants(table: Table, _name: str) -> None:
    state.update(column_edits.with_applicants(state.current(), table))
    st.session_state["whose rows"] = "applicants"

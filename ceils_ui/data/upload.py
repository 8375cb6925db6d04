"""A table's uploader, which asks how to read a file that can't be read without help."""

from collections.abc import Callable

import streamlit as st

from ceils_core import InputError
from ceils_core.project.table import Table
from ceils_core.table.io.read import Reading
from ceils_ui.data.reading import TABLE_TYPES, reading_controls
from ceils_ui.shell.markdown import escape_markdown


def table_uploader(label: str, key: str, accept: Callable[[Table, str], None]) -> bool:
    """Whether a table has just been accepted. `accept` may refuse it with an `InputError`."""
    if not (upload := st.file_uploader(label, type=TABLE_TYPES, key=key)):
        return False
    choice = f"reading of {upload.file_id}"
    asked = st.session_state.get(choice, Reading())
    try:
        with st.spinner("Reading the table…"):
            accept(Table.read(upload.getvalue(), upload.name, asked), upload.name)
    except InputError as error:
        st.error(escape_markdown(error), icon=":material/error:")
        reading_controls(
            upload.getvalue(), asked, lambda new: st.session_state.update({choice: new}), choice
        )
        return False
    return True

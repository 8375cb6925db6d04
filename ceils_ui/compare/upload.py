"""Another tool's counterfactuals, as one more method to compare."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ceils_core import InputError, read_table
from ceils_core.errors import listing, quote
from ceils_core.present import wording
from ceils_core.table.names import match
from ceils_ui.data.reading import TABLE_TYPES
from ceils_ui.shell import state
from ceils_ui.shell.access import settings
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

KEPT = "counterfactual file"


def uploaded_counterfactuals(fitted: Fitted) -> pd.DataFrame | None:
    """The file's lines, under the index of the rows that they are for."""
    if settings.is_demo():
        return None
    naming = fitted.project.label_column or "row"
    with st.popover("Add another tool", icon=":material/upload:"):
        counted = "" if fitted.project.label_column else ", counted from 0"
        widget = f"counterfactual file {st.session_state.get('files taken', 0)}"
        st.file_uploader(
            escape_markdown(
                f"Its counterfactuals as a table: a column for each feature, and a column "
                f"{naming!r} that says whose each line is{counted}. Leave the features empty "
                "where it found none. "
                "Only denied rows that are in the file are compared."
            ),
            type=TABLE_TYPES,
            key=widget,
            on_change=_keep,
            args=(widget,),
            width=420,
        )
    # The uploader forgets its file when the page is left.
    if (kept := st.session_state.get(KEPT)) is None:
        return None
    st.button(escape_markdown(f"Remove {kept.name}"), icon=":material/close:", on_click=_forget)
    key = (kept.file_id, fitted.project.fit_key, naming)
    return state.remember("counterfactuals", key, lambda: _read(fitted, kept, naming))


def _keep(key: str) -> None:
    st.session_state[KEPT] = st.session_state[key]
    st.session_state["files taken"] = st.session_state.get("files taken", 0) + 1


def _forget() -> None:
    del st.session_state[KEPT]


def _read(fitted: Fitted, upload: UploadedFile, naming: str) -> pd.DataFrame:
    upload.seek(0)
    project, table = fitted.project, read_table(upload)
    names = table[match(naming, table, "The column", "the file's columns")].map(wording.label)
    known = project.row_labels(project.data).map(wording.label)
    if len(unclear := names[names.isin(known[known.duplicated()])].unique()):
        raise InputError(f"More than one row of the data is called {listing(unclear)}.")
    if len(unknown := names[~names.isin(known)].unique()):
        raise InputError(f"The data has no {quote(naming)} called {listing(unknown)}.")
    if len(repeated := names[names.duplicated()].unique()):
        raise InputError(f"There is more than one line for {listing(repeated)}. Keep one of each.")
    positions = known.get_indexer_for(names)
    if not fitted.denied[positions].any():
        note = fitted.unscored_note(known.isin(names))
        raise InputError(f"The model denies none of the rows in this file. {note}".strip())
    rows = project.data.iloc[positions]
    # Tried here under the file's own names, so that an error says which line is at fault.
    fitted.explainer.ex_post(rows.set_axis(names), table.set_axis(names))
    return table.set_axis(rows.index)

"""Another tool's counterfactuals, as one more method to compare."""

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ceils_core import InputError, read_table
from ceils_core.errors import listing, quote
from ceils_core.recourse.foreign import encode_counterfactuals
from ceils_core.table.names import match
from ceils_ui import state, wording
from ceils_ui.state import Fitted


def uploaded_counterfactuals(fitted: Fitted) -> pd.DataFrame | None:
    """The file's lines, under the index of the rows that they are for."""
    naming = fitted.project.label_column or "row"
    with st.popover("Add another tool", icon=":material/upload:"):
        counted = "" if fitted.project.label_column else ", counted from 0"
        upload = st.file_uploader(
            wording.markdown(
                f"Its counterfactuals as CSV: a column for each feature, and a column {naming!r} "
                f"that says whose each line is{counted}. Leave the features empty where it found "
                "none. Only the rows in the file are compared."
            ),
            type=["csv", "tsv", "txt"],
            key="counterfactual file",
            width=420,
        )
        if upload is None:
            return None
        try:
            key = (upload.file_id, fitted.project.fit_key, naming)
            return state.remember("counterfactuals", key, lambda: _read(fitted, upload, naming))
        except InputError as error:
            st.error(wording.markdown(error), icon=":material/error:", width=420)
            return None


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
        raise InputError("The model denies none of the rows in this file.")
    rows = project.data.iloc[positions]
    encode_counterfactuals(fitted.fit.causal.features, table.set_axis(names), rows.set_axis(names))
    return table.set_axis(rows.index)

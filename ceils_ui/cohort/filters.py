"""Choosing many rows by the values in their columns."""

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core.present import wording
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.types import Mask
from ceils_ui.shell.exports import literal
from ceils_ui.shell.markdown import escape_markdown

FEW_VALUES = 10


def filter_rows(data: pd.DataFrame, names: list[str]) -> tuple[Mask, list[str]]:
    """A control for each named column, the rows that pass them all, and those tests as Python."""
    kept, code = np.ones(len(data), dtype=bool), list[str]()
    if not names:
        return kept, code
    with st.container(horizontal=True, border=True, gap="large"):
        for name in names:
            cells, label, key = data[name], escape_markdown(name), f"filter on {name}"
            distinct = cells.nunique()
            if is_numeric(cells) and distinct > FEW_VALUES:
                ends = cells.min().item(), cells.max().item()
                low, high = st.slider(
                    label, *ends, ends, key=key, width=280, persist_state="session"
                )
                kept &= ((low, high) == ends) | cells.between(low, high).to_numpy()
                code += [f"rows[{name!r}].between({low!r}, {high!r})"] * ((low, high) != ends)
            elif distinct <= MAX_LEVELS:
                levels = st.multiselect(
                    label,
                    sorted_levels(cells),
                    format_func=wording.label,
                    placeholder="Any",
                    key=key,
                    width=280,
                    persist_state="session",
                )
                kept &= (not levels) | cells.isin(levels).to_numpy()
                code += [f"rows[{name!r}].isin({literal(levels)})"] * bool(levels)
            elif text := st.text_input(
                f"{label} contains", key=key, width=280, persist_state="session"
            ):
                texts = cells.astype("string")
                kept &= texts.str.contains(text, case=False, regex=False, na=False).to_numpy(bool)
                test = f"contains({text!r}, case=False, regex=False, na=False)"
                code.append(f"rows[{name!r}].astype('string').str.{test}")
    return kept, [f"rows = rows[{test}]" for test in code]

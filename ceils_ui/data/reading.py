"""Showing how a file was read, and reading it another way."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ceils_core.project.table import Origin
from ceils_core.table.io.read import FORMATS, Reading, file_format
from ceils_core.table.io.workbook import sheet_names
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound, show_refusal

TABLE_TYPES = [
    *("csv", "tsv", "txt", "xlsx", "xlsm", "xlsb", "xls", "ods"),
    *("parquet", "arff", "sav", "zsav", "dta"),
]
SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
DECIMALS = {".": "a point, as in 1.5", ",": "a comma, as in 1,5"}
ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac-roman", "cp932", "gb18030"]
OPTIONS = ("sheet", "encoding", "separator", "decimal", "header")


def summary(origin: Origin) -> str:
    used = origin.used
    if origin.format == "text":
        separators = SEPARATORS.get(used.separator or "", repr(used.separator))
        parts = [f"{str(used.encoding).upper()} text separated by {separators}"]
    elif origin.format == "excel":
        parts = [f"the sheet {used.sheet!r}"]
    else:
        parts = [FORMATS[origin.format].description]
    if used.header is not None:
        parts.append(f"with its header on line {used.header}" if used.header else "with no header")
    return f"Read as {', '.join(parts + ['and decimal commas'] * (used.decimal == ','))}."


def reading_controls(
    content: bytes, asked: Reading, save: Callable[[Reading], None], key: str
) -> None:
    """Whatever is left empty is worked out."""
    offered = FORMATS[file_format(content)].options

    def save_one(option: str, value: Any) -> None:
        # Another sheet has a layout of its own.
        save(Reading(sheet=value) if option == "sheet" else replace(asked, **{option: value}))

    def control(option: str, widget: Any, label: str, *choices: Any, **options: Any) -> None:
        given = {"key": f"{key} {option}", "value": getattr(asked, option), "width": 190}
        save_it = partial(save_one, option)
        bound(widget, label, *choices, **given, save=save_it, placeholder="Automatic", **options)

    choose = partial(st.selectbox, index=None)
    with st.container(horizontal=True):
        if "sheet" in offered:
            control("sheet", choose, "Sheet", sheet_names(content))
        if "separator" in offered:
            control("separator", choose, "Separated by", SEPARATORS, format_func=SEPARATORS.get)
        if "encoding" in offered:
            control("encoding", choose, "Encoding", ENCODINGS, accept_new_options=True)
        control("decimal", choose, "Decimal mark", DECIMALS, format_func=DECIMALS.get)
        if "header" in offered:
            line = partial(st.number_input, value=None, min_value=0, step=1)
            control("header", line, "Header line (0 for none)")
    show_refusal(*(f"{key} {option}" for option in OPTIONS))


def show_notes(origin: Origin) -> None:
    st.caption(escape_markdown(" ".join([summary(origin), *origin.notes])))

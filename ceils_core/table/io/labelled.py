"""SPSS and Stata files, whose codes have labels and may be declared to mean missing."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.table.io import limits
from ceils_core.table.io.cells import spell, whole_if_possible
from ceils_core.table.io.isolation import run_isolated

SPSS = re.compile(rb"\$FL[23].{60}(?:[\2\3]\0\0\0|\0\0\0[\2\3])", re.DOTALL)
# Before Stata 13, a file starts with its version, its byte order and a 1.
STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\1\2]\x01")


def read_columns(content: bytes, name: str, kind: str) -> tuple[list[pd.Series], list[str]]:
    """The columns, with labels in place of codes wherever every code has one, and notes."""
    most = {"rows": limits.MAX_ROWS, "cells": limits.MAX_CELLS}
    file = run_isolated("read_labelled", content, name, kind=kind, **most)
    if "fault" in file:
        raise InputError(f"{name} is damaged ({file['fault']}). Save it again, or as CSV.")
    limits.check_shape(file["rows"], len(file["columns"]), name)
    if not file["columns"] or not file["rows"]:
        raise InputError(f"{name} is empty.")
    columns, blanked, coded = [], [], []
    for column in file["columns"]:
        cells = pd.Series(column["cells"], dtype=object).replace("", None)
        if (missing := _is_declared_missing(cells, column)).any():
            blanked.append(column["title"])
        cells = cells.mask(missing, None)
        labels = {code: label.strip() for code, label in column["labels"] if label.strip()}
        labelled = cells.dropna().isin(list(labels))
        if len(labelled) and labelled.all():
            values = _with_labels(cells, labels, column)
        else:
            values = _plain(cells, column["is_single"])
            coded += [column["title"]] * bool(labelled.any())
        columns.append(values.rename(column["title"]))
    notes = [
        (blanked, f"Read the values that are declared missing as blanks, in {listing(blanked)}."),
        (coded, f"Kept the codes in {listing(coded)}, because only some of them have labels."),
    ]
    return columns, [note for titles, note in notes if titles]


def _is_declared_missing(cells: pd.Series, column: dict[str, Any]) -> pd.Series:
    """SPSS declares ranges of values. Stata has the letters .a to .z."""
    missing = cells.isin(column["missing_letters"])
    for span in column["missing_ranges"]:
        if isinstance(span["lo"], str):
            missing |= cells == span["lo"]
        else:
            missing |= pd.to_numeric(cells, errors="coerce").between(span["lo"], span["hi"])
    return missing


def _with_labels(cells: pd.Series, labels: dict[Any, str], column: dict[str, Any]) -> pd.Series:
    """A category in the order of its codes. Codes that share a label stay apart."""
    declared = pd.Series(list(labels), dtype=object).dropna()
    is_text = isinstance(cells.dropna().iloc[0], str)
    usable = declared[~_is_declared_missing(declared, column)]
    codes = sorted(code for code in usable if isinstance(code, str) == is_text)
    uses = Counter(labels[code] for code in codes)
    names = {x: labels[x] + f" ({spell(x)})" * (uses[labels[x]] > 1) for x in codes}
    levels = list(dict.fromkeys(names.values()))
    return cells.map(names).astype(pd.CategoricalDtype(levels, column["is_ordinal"]))


def _plain(cells: pd.Series, is_single: bool) -> pd.Series:
    if pd.api.types.infer_dtype(cells) not in ("floating", "integer", "mixed-integer-float"):
        return cells
    if is_single:  # By way of its digits, so that 0.1 stays 0.1.
        cells = pd.Series(cells.to_numpy(np.float32).astype(str))
    return whole_if_possible(cells.astype(float))

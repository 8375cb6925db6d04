"""The script that `isolation` runs: a file comes in on standard input, and JSON goes out.

It imports nothing of ours, so that it starts quickly.
"""

import io
import json
import sys
from contextlib import suppress
from typing import Any


def try_workbook(file: io.BytesIO, sheet: str | None) -> None:
    """Only whether the process survives matters. The caller meets any plain error itself."""
    from python_calamine import CalamineWorkbook

    with suppress(BaseException):
        book = CalamineWorkbook.from_filelike(file)
        if sheet is not None:
            book.get_sheet_by_name(sheet)


def read_labelled(file: io.BytesIO, kind: str, rows: int, cells: int) -> dict[str, Any]:
    """An SPSS or Stata file's columns, with no cells if it claims more than the limits."""
    import pyreadstat

    read: Any = pyreadstat.read_sav if kind == "spss" else pyreadstat.read_dta
    try:
        columns, about = read(file, metadataonly=True, output_format="dict")
        rows = min(rows, cells // max(about.number_columns, 1))
        if (about.number_rows or 0) <= rows:
            file.seek(0)
            columns, about = read(file, user_missing=True, row_limit=rows + 1, output_format="dict")
    except Exception as error:  # On a damaged file, ReadStat raises errors of many kinds.
        return {"fault": str(error) or type(error).__name__}
    described = [
        {
            "title": title or "",
            "cells": list(values),
            "labels": list(about.variable_value_labels.get(title, {}).items()),
            "missing_ranges": about.missing_ranges.get(title, []),
            "missing_letters": about.missing_user_values.get(title, []),
            "is_ordinal": about.variable_measure.get(title) == "ordinal",
            "is_single": about.readstat_variable_types.get(title) == "float",
        }
        for title, values in columns.items()
    ]
    return {"rows": about.number_rows or 0, "columns": described}


def main(reader: str, memory: str, options: str) -> None:
    if sys.platform == "linux":  # No other system enforces the cap.
        import resource

        inherited, _ = resource.getrlimit(resource.RLIMIT_AS)
        cap = int(memory) if inherited == resource.RLIM_INFINITY else min(int(memory), inherited)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    readers: dict[str, Any] = {"try_workbook": try_workbook, "read_labelled": read_labelled}
    answer = readers[reader](io.BytesIO(sys.stdin.buffer.read()), **json.loads(options))
    print(json.dumps(answer, default=str))  # Dates become ISO text.


if __name__ == "__main__":
    main(*sys.argv[1:])

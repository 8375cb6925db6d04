import io

import pandas as pd
import pytest
import xlsxwriter

import ceils_core as ceils
from ceils_core.table.io.read import Reading, load_table
from ceils_core.table.io.workbook import sheet_names
from tests.core.table.io.loading import FILES


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def test_a_sheet_is_found_or_chosen_and_read_without_its_title_and_totals():
    report = [[], ["", "Loans"], ["", "name", " x "], ["", "A", 1], [], ["", "B", "2"]]
    content = workbook(
        Cover=[["Read me"]], Loans=[*report, ["", "Total", 3]], New=[["y", "z"], [5, 6]], Void=[]
    )
    loaded = load_table(content, "book.xlsx")
    assert loaded.frame.to_dict("list") == {"name": ["A", "B"], "x": [1, 2]}
    assert loaded.reading == Reading(sheet="Loans", header=3)
    assert loaded.notes[0] == "Read sheet 'Loans', and not 'Cover', 'New', 'Void'."
    assert sheet_names(content) == ("Cover", "Loans", "New", "Void")
    assert list(ceils.read_table(io.BytesIO(content), sheet="New")) == ["y", "z"]
    for options, message in [
        ({"sheet": "Void"}, "Sheet 'Void' is empty"),
        ({"sheet": "Old"}, "must be one of 'Cover', 'Loans'"),
        ({"separator": ","}, "no separator to choose"),
    ]:
        with pytest.raises(ceils.InputError, match=message):
            load_table(content, "book.xlsx", Reading(**options))
    assert sheet_names(b"a,b\n1,2\n") == sheet_names(content[:200]) == ()


@pytest.mark.parametrize("ending", ["xls", "xlsb", "ods"])
def test_other_kinds_of_workbook_are_read(ending):
    assert ceils.read_table(FILES / f"loans.{ending}").fillna({"income": -1}).to_dict("list") == {
        "name": ["José", "Anna", "Li"],
        "age": [31, 40, 25],
        "income": [1200.5, -1, 0.1],
        "owns": [True, False, True],
        "since": list(pd.to_datetime(["2024-01-30", "2023-12-01", "2020-02-29"])),
    }

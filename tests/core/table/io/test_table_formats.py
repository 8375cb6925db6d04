"""Workbooks and Parquet files, read and written."""

import io
import zipfile
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

import ceils_core as ceils
from ceils_core.table.io.read import Reading, load_table, read_parquet, sheet_names
from ceils_core.table.io.write import to_csv, to_excel
from scripts import fuzz

TABLE = pd.DataFrame(
    {
        "id": ["007", "010", "123"],
        "età": [31, 40, 25],
        "score": [0.1 + 0.2, np.nan, 1.234],
        "savings": ["NA", "little", np.nan],
        "owns": [True, False, True],
        "insured": [True, np.nan, False],
        "since": np.array(["2024-01-31", "2024-02-01T09:30", "NaT"], dtype="datetime64[us]"),
    }
)


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("save", "kind"),
    [
        (lambda table: to_csv(table).encode(), "text"),
        (to_excel, "excel"),
        (pd.DataFrame.to_parquet, "parquet"),
    ],
)
def test_every_format_gives_the_same_frame_whatever_the_file_is_called(save, kind):
    loaded = load_table(save(TABLE.set_index("id")), "table.txt")
    assert (loaded.format, loaded.notes) == (kind, ())
    pd.testing.assert_frame_equal(loaded.frame, TABLE, check_exact=True)


def test_a_sheet_is_found_or_chosen_and_read_without_its_title_and_totals():
    report = [[], ["", "Loans"], ["", "name", " x "], ["", "A", 1], [], ["", "B", "2"]]
    content = workbook(
        Cover=[["Read me"]], Loans=[*report, ["", "Total", 3]], New=[["y", "z"], [5, 6]], Void=[]
    )
    loaded = load_table(content, "book.xlsx")
    assert loaded.frame.to_dict("list") == {"name": ["A", "B"], "x": [1, 2]}
    assert loaded.reading == Reading(sheet="Loans", header=3)
    assert loaded.notes[0] == "Read sheet 'Loans', and not 'Cover', 'New', 'Void'."
    assert loaded.sheets == sheet_names(content) == ("Cover", "Loans", "New", "Void")
    assert list(ceils.read_table(io.BytesIO(content), sheet="New")) == ["y", "z"]
    for options, message in [
        ({"sheet": "Void"}, "Sheet 'Void' is empty"),
        ({"sheet": "Old"}, "must be one of 'Cover', 'Loans'"),
        ({"separator": ","}, "no separator to choose"),
    ]:
        with pytest.raises(ceils.InputError, match=message):
            load_table(content, "book.xlsx", Reading(**options))
    assert sheet_names(b"a,b\n1,2\n") == sheet_names(content[:200]) == ()


def test_parquet_types_become_the_usual_few():
    stored = pa.table(
        {
            "small": pa.array([1, 2], pa.int8()),
            "count": pa.array([1, None], pa.uint16()),
            "single": pa.array([0.1, 2], pa.float32()),
            "money": [Decimal("1.200"), Decimal("2.5")],
            "day": [date(2024, 1, 2), None],
            "hour": [time(9, 30), None],
            "town": pa.array(["Rome", "Oslo"]).dictionary_encode(),
            "grade": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
            "tags": [[1], [2, 3]],
        }
    )
    loaded = load_table(parquet(stored), "file")
    first = [1, 1.0, 0.1, 1.2, pd.Timestamp("2024-01-02"), "09:30:00.000000", "Rome", "high"]
    assert loaded.frame.iloc[0].tolist() == first
    assert list(loaded.frame.dtypes[:4]) == [np.int64, float, float, float]
    assert list(loaded.frame.select_dtypes("category")) == ["grade"]
    assert list(loaded.frame["grade"].cat.categories) == ["low", "high"]
    assert "Left out 'tags'" in loaded.notes[0]
    assert read_parquet(parquet(stored), "file").schema.field("small").type == pa.int8()


def test_text_stays_text_in_excel():
    texts = ["=1+1", "{=A1}", "http://example.com", "007", "1e5", "<r>&</r>", "_x0041_", "-"]
    table = pd.DataFrame({"=x": texts, "n": [np.nan, np.inf, -0.0, *[0.1 + 0.2] * 5]})
    content = to_excel(table.assign(long=2**62))
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    )
    assert header == ["index", "=x", "n", "long"]
    assert [row[1] for row in rows] == texts
    assert [row[2] for row in rows[:4]] == ["", "inf", 0, 0.1 + 0.2]
    assert rows[0][3] == str(2**62)
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"</f>" not in sheet
    assert b"hyperlink" not in sheet


@pytest.mark.parametrize("cells", [np.zeros(2**20), ["x" * 40_000]])
def test_what_a_sheet_cannot_hold_is_refused(cells):
    with pytest.raises(ceils.InputError, match="as CSV"):
        to_excel(pd.DataFrame({"x": cells}))


def test_damaged_files_raise_only_input_errors():
    outcomes = [fuzz.run_case(number) for number in range(150)]
    assert set(outcomes) == {"read", "refused"}

import io

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.table.io import limits
from ceils_core.table.io.read import Reading, load_table
from ceils_core.table.io.write import to_csv, to_excel
from tests.core.table.io.loading import load
from tests.helpers import upload

CLEAN = "name,età,score\nAnna,31,1.5\nJosé,40,2.25\n"


EXPECTED = pd.DataFrame({"name": ["Anna", "José"], "età": [31, 40], "score": [1.5, 2.25]})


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


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", ",\n\n,,,\n"), "utf-8"),
        (CLEAN.replace("31", '"31"'), "utf-8"),
        (CLEAN.replace("Anna,31", '"Anna" , "31"'), "utf-8"),
        (CLEAN, "utf-32"),
        (CLEAN.replace(",", "|"), "utf-8"),
        (CLEAN.replace(",", "  "), "utf-8"),
        (CLEAN.replace("\n", "\r\r\n"), "utf-8"),
        (CLEAN.rstrip(), "utf-8"),
        ("sep=:\n" + CLEAN.replace(",", ":"), "utf-8-sig"),
        ("Report\n" + CLEAN, "utf-8"),
        ("Report,,\n,,\n" + CLEAN, "utf-8"),
        ("Loans, by branch, for May, 2024\n" + CLEAN, "utf-8"),
        ("Made by,Anna,\n" + CLEAN, "utf-8"),
        (CLEAN + "Total,71,3.75\n", "utf-8"),
        (CLEAN + "\nSource: the registry,,\n", "utf-8"),
        (CLEAN.replace("Anna", ",years,%\nAnna"), "utf-8"),
        (CLEAN + "(2 rows)\n", "utf-8"),
        (CLEAN.replace("José", "name,età,score\nJosé"), "utf-8"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, encoding):
    pd.testing.assert_frame_equal(ceils.read_table(upload(content, encoding=encoding)), EXPECTED)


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


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "at least one row"),
        (b"PK\x03\x04\x00\x00\x81\x8d", "not a workbook"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\r", "not a text file"),
        (b"PAR1\x15\x04", "not a Parquet file"),
        ("a,b\n1,2\n3,4,5\n", "Line 3 .* has 3 cells"),
        ("a,b,c\n1,2,3\n4,5\n", "Line 3 .* has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 .* quote that is left open"),
        ('a,b\n1,"x\n2,"y\n3,z\n', "Line 2 .* quote that is left open"),
        ('a,b\n1,x\n2,"y', "Line 3 .* quote that is left open"),
        ('a,b\n1,"x\ny"\n\n2,y\n3,z,9\n4,w\n', "Line 6 .* has 3 cells"),
        ("a,b\n1,1,2\n2,3,4\n", "Line 2"),
        ("1,2\n3,4\n", "names"),
        ("town,2020,2025\nRome,5,7\nOslo,3,9\n", "Choose the header line: 1, or 0"),
        ("a;b\n1.200;x\n950;y\n", "'1.200' could have a decimal point .* Choose the decimal mark"),
        ('a,b\n"1,200",x\n950,y\n', "'1,200' could have a decimal comma"),
        ("a;b\n1,200;x\n3,400;y\n", "column 'a', '1,200' could have a decimal comma"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(content, message):
    with pytest.raises(ceils.InputError, match=message):
        ceils.read_table(upload(content))


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(ceils.InputError, match=r"absent\.csv: No such file"):
        ceils.read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    with pytest.raises(ceils.InputError, match="larger than the limit"):
        ceils.read_table(upload(CLEAN))


def test_what_was_skipped_is_told_and_the_reading_can_be_given_back():
    content = "Loans\n\nname;sum\nJosé;1.200\n\nAnna;2,5\nTotal;1.202,5\n".encode("cp1252")
    loaded = load_table(content, "loans.xlsx")
    assert loaded.frame.to_dict("list") == {"name": ["José", "Anna"], "sum": [1200, 2.5]}
    assert (loaded.format, loaded.reading) == ("text", Reading(None, "cp1252", ";", ",", 3))
    assert loaded.notes == (
        "Took the encoding to be cp1252. If letters look wrong, choose it.",
        "Skipped line 1 above the table, starting 'Loans'.",
        "Skipped 1 empty line.",
        "Skipped line 7 as totals or a footer, starting 'Total'.",
    )
    assert load_table(content, "loans", loaded.reading).frame.equals(loaded.frame)
    assert load('a,b\n1,"two\nlines"\n2,x\n').notes == ()


def test_options_override_what_is_worked_out():
    file = upload("x\nmiasto:2020:2025\nŁódź:5:7\n", encoding="iso-8859-2")
    table = ceils.read_table(file, encoding="latin2", separator=":", header=2)
    assert table.to_dict("list") == {"miasto": ["Łódź"], "2020": [5], "2025": [7]}
    assert len(load(CLEAN, header=0).frame) == 3


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"sheet": "Loans"}, "no sheet to choose"),
        ({"encoding": "klingon"}, "The encoding must be"),
        ({"encoding": "base64"}, "The encoding must be"),
        ({"encoding": "ascii"}, "not written in ascii. Choose the encoding"),
        ({"separator": "::"}, "one character"),
        ({"decimal": ";"}, "The decimal mark must be"),
        ({"header": -1}, "whole number"),
        ({"header": 9}, "Line 9 .* past the end"),
    ],
)
def test_a_wrong_option_is_refused(option, message):
    with pytest.raises(ceils.InputError, match=message):
        load(CLEAN, **option)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("town,n\nSão Paulo,1\nYork,2\n".encode("cp1252"), "Took the encoding to be cp1252"),
        (b"name,n\nAnna,1\nBen,2\nTotal,9\n", "may be totals"),
        (b"a;b\n1.5;1,5\n2.5;2,5\n", "others a decimal comma"),
    ],
)
def test_a_python_caller_is_warned_of_what_may_be_wrong(content, warning):
    with pytest.warns(UserWarning, match=warning):
        ceils.read_table(io.BytesIO(content))


def test_a_python_caller_is_not_warned_of_what_is_sure(recwarn):
    content = "Towns\n\ntown,n\nSão Paulo,1\nYork,2\nTotal,3\n".encode("cp1252")
    assert len(ceils.read_table(io.BytesIO(content), encoding="cp1252")) == 2
    assert not recwarn

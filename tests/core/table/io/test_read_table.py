import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.table.io import read, records
from ceils_core.table.io.read import Reading, load_table, parse_cells
from tests.helpers import upload

CLEAN = "name,età,score\nAnna,31,1.5\nJosé,40,2.25\n"
EXPECTED = pd.DataFrame({"name": ["Anna", "José"], "età": [31, 40], "score": [1.5, 2.25]})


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


def test_short_utf_8_is_never_taken_for_another_encoding():
    names = ["p44/42", "r_1", "$a$", "età", "NA", "<b>x</b>"]
    assert list(ceils.read_table(upload(",".join(names) + "\n1,2,3,4,5,6\n"))) == names


def test_na_is_a_level_among_words_and_a_blank_among_numbers():
    table = ceils.read_table(upload("NA,savings,amount\n1,NA,NA\n2,little,5\n3,,6\n"))
    assert list(table.columns) == ["NA", "savings", "amount"]
    assert table["savings"].fillna("blank").tolist() == ["NA", "little", "blank"]
    np.testing.assert_array_equal(table["amount"], [np.nan, 5, 6])


def test_codes_and_long_ids_keep_every_digit():
    table = ceils.read_table(upload("zip,id,x\n00123,9007199254740993,0.1\n10115,2,37.123456789\n"))
    assert table.iloc[0].tolist() == ["00123", 9007199254740993, 0.1]


def test_thousands_separators_and_truth_values():
    table = ceils.read_table(upload('a,b\n"1,200.5",TRUE\n"3,000,000",FALSE\n'))
    assert table.to_dict("list") == {"a": [1200.5, 3e6], "b": [True, False]}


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
    monkeypatch.setattr(read, "MAX_BYTES", 10)
    with pytest.raises(ceils.InputError, match="larger than the limit"):
        ceils.read_table(upload(CLEAN))


def load(text, **options):
    return load_table(text.encode(), "file.csv", Reading(**options))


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


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("Anna,31,1.5\nJosé,40,2.25\n", ["Anna", 31, 1.5]),
        ("1,5;2,5\n3,5;4,25\n", [1.5, 2.5]),
        ("own,yes\nrent,no\nown,no\nrent,yes\n", ["own", "yes"]),
        ("?,7\n3,4\n5,6\n8,1\n", ["?", 7]),
    ],
)
def test_a_table_with_no_header_keeps_its_first_row(content, first):
    loaded = load(content)
    assert loaded.reading.header == 0
    assert list(loaded.frame)[:2] == ["Column 1", "Column 2"]
    assert loaded.frame.iloc[0].tolist() == first


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id,x,y\nA,1,2\nB,3,4\nC,,\n", 3),
        ("grade,x\naverage,1\ngood,2\naverage,3\n", 3),
        ("firm,town,x\nShell,London,1\nEni,Rome,2\nTotal,Paris,3\n", 3),
        ("x,y\n1,2\n2,3\n4,1\n7,6\n", 4),
        ("id,x,y\nA,1,2\nB,2,3\nC,4,1\n,7,5\n", 4),
        ("id,x,y\nA,1,2\nB,2,3\nC,4,1\n,7,6\n", 3),
        (",x\n0,5\n1,7\n", 2),
        ("x\n1,5\n2,5\n3\n", 3),
    ],
)
def test_only_totals_and_remarks_are_skipped(content, rows):
    loaded = load(content)
    assert (loaded.reading.header, len(loaded.frame)) == (1, rows)


def test_no_repeated_header_passes_for_the_original():
    loaded = load("a,a,a (1),\n1,2,3,4\n")
    assert list(loaded.frame) == ["a (2)", "a (3)", "a (1)", "Column 4"]
    assert loaded.repeated == ("a",)


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;b\n1.200;2,5\n950;3\n", {}, [1200, 950]),
        ("a;b\n1.200;2.5\n950;3\n", {}, [1.2, 950]),
        ("a;b\n1,200;2,5\n950;?\n", {}, [1.2, 950]),
        ("a,b\n1.200,x\n950,y\n", {}, [1.2, 950]),
        ("a;b\n1,200;x\n950;y\n", {"decimal": "."}, [1200, 950]),
        ("a;b\n1,200;x\n950;y\n", {"decimal": ","}, [1.2, 950]),
    ],
)
def test_the_rest_of_the_file_or_a_choice_settles_the_decimal_mark(content, options, expected):
    assert load(content, **options).frame["a"].tolist() == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1 200,5", "3\u00a0000"], [1200.5, 3000]),
        (["1'200.5", "−3"], [1200.5, -3]),
        (["12,34,567", "+5"], [1234567, 5]),
        (["$1,200.50", "($3.00)", "-$4"], [1200.5, -3, -4]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        ([4.5, "(869.08)"], [4.5, -869.08]),
        (["4.5", "869.08-"], [4.5, -869.08]),
        (["7%", "12.3 %"], [0.07, 0.123]),
        ([1.234, "3", " 4 "], [1.234, 3, 4]),
        ([1.234, "2,5"], [1.234, 2.5]),
        ([3.0, "4"], [3, 4]),
        ([3.0, "3+"], ["3", "3+"]),
        (["$5", "€5"], ["$5", "€5"]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["12345678901234567890", "1"], ["12345678901234567890", "1"]),
        (["01/02/2024", "03/04/2024"], ["01/02/2024", "03/04/2024"]),
        (["2024-01-02", "9999-12-31"], [pd.Timestamp("2024-01-02"), pd.Timestamp("9999-12-31")]),
    ],
)
def test_cells_are_typed_only_when_all_agree(cells, expected):
    assert parse_cells(pd.Series(cells, dtype=object)).tolist() == expected


def test_parsed_cells_keep_their_index_name_and_blanks():
    cells = pd.Series(["1,5", np.nan, 3, None], index=[7, 5, 5, 9], name="x")
    expected = pd.Series([1.5, np.nan, 3, np.nan], index=cells.index, name="x")
    pd.testing.assert_series_equal(parse_cells(cells, ","), expected)
    assert parse_cells(cells.iloc[:0]).empty
    assert parse_cells(cells.iloc[[1, 3]]).dtype == float


def test_floats_come_back_to_the_last_bit():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=3000) * 10.0 ** random.integers(-300, 300, 3000)})
    for options in [{}, {"sep": ";", "decimal": ","}]:
        assert load(table.assign(y=1).to_csv(index=False, **options)).frame["x"].equals(table["x"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\n".join(["город,сумма", "Москва,1", "Казань,2"]), "cp1251"),
        ("città,x\nZürich,1\n", "cp1252"),
    ],
)
def test_older_encodings(text, encoding):
    assert ceils.read_table(upload(text, encoding=encoding)).equals(load(text).frame)


def test_where_blocks_end_makes_no_difference(monkeypatch):
    rows = ['1,"two\nlines"', "2,plain", "", '3, "a, b"', '4,"say ""hi"""', *["5,even"] * 9]
    text = "Title\nx,y\n" + "\n".join(rows * 3)
    whole = load(text)
    assert whole.frame["y"][:4].tolist() == ["two\nlines", "plain", "a, b", 'say "hi"']
    for size in range(16, 40, 3):
        monkeypatch.setattr(records, "BLOCK", size)
        assert load(text).frame.equals(whole.frame)
        with pytest.raises(ceils.InputError, match=r"Line 48 .* has 3 cells"):
            load(text + "\n6,a,b\n7,c\n")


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

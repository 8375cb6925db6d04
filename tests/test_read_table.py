import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.table import read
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
        (b"PK\x03\x04\x00\x00\x81\x8d", "not a text file"),
        ("a,b\n1,2\n3,4,5\n", "Line 3 .* has 3 cells"),
        ("a,b,c\n1,2,3\n4,5\n", "Line 3 .* has 2 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 .* quote that is left open"),
        ("a,a\n1,2\n", "more than one column named 'a'"),
        ("1,2\n3,4\n", "names"),
        ("Report,,\na,b,c\n1,2,3\n", "If it is a title"),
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

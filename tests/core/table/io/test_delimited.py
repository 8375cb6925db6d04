import pytest

import ceils_core as ceils
from ceils_core.table.io import delimited
from tests.core.table.io.loading import load


def test_where_blocks_end_makes_no_difference(monkeypatch):
    rows = ['1,"two\nlines"', "2,plain", "", '3, "a, b"', '4,"say ""hi"""', *["5,even"] * 9]
    text = "Title\nx,y\n" + "\n".join(rows * 3)
    whole = load(text)
    assert whole.frame["y"][:4].tolist() == ["two\nlines", "plain", "a, b", 'say "hi"']
    for size in (16, 22, 31):
        monkeypatch.setattr(delimited, "BLOCK", size)
        assert load(text).frame.equals(whole.frame)
        with pytest.raises(ceils.InputError, match=r"Line 48 .* has 3 cells"):
            load(text + "\n6,a,b\n7,c\n")


def test_a_separator_need_not_be_ascii():
    assert load("a§b\nx§1\n", separator="§").frame.to_dict("list") == {"a": ["x"], "b": [1]}


def test_a_record_that_runs_past_its_block_is_held_to_the_limit_of_a_line(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 6)
    with pytest.raises(ceils.InputError, match="a line past the limit"):
        load('a,b\n1,"two\nlines"' + ",x" * 2**20)


@pytest.mark.parametrize(
    "text",
    [
        '"a" "b"\n"1" 3 4\n"2" 5 6\n',
        '"a"\t"b"\n"1"\t3\t4\n"2"\t5\t6\n',
        '"a","b"\n"1",3,4\n"2",5,6\n',
        "a b\n1 3 4\n2 5 6\n",
    ],
)
def test_the_row_names_that_r_writes_get_a_column(text):
    assert load(text).frame.to_dict("list") == {"Column 1": [1, 2], "a": [3, 5], "b": [4, 6]}


def test_decimal_commas_are_not_taken_for_row_names():
    with pytest.raises(ceils.InputError, match="has 3 cells"):
        load("id,debt\n1,3,5\n2,4,5\n")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("home city\nNew York\nLos Angeles\n", ["home city"]),
        ("city age\nYork 31\nLeeds 45\n", ["city", "age"]),
        ('"home" "city"\n"own" "New York"\n"rent" "Leeds"\n', ["home", "city"]),
        ("a b c d\nw x y z\nz y x w\n", ["a", "b", "c", "d"]),
    ],
)
def test_spaces_part_columns_only_where_they_are_not_just_between_words(text, names):
    assert list(load(text).frame) == names

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.table.io.cells import parse_cells
from tests.core.table.io.loading import load
from tests.helpers import upload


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

import pytest

from tests.core.table.io.loading import load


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


def test_no_repeated_header_passes_for_the_original():
    loaded = load("a,a,a (1),\n1,2,3,4\n")
    assert list(loaded.frame) == ["a (2)", "a (3)", "a (1)", "Column 4"]
    assert loaded.repeated == ("a",)

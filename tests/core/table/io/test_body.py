import pytest

import ceils_core as ceils
from tests.core.table.io.loading import load


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("id,x,y\nA,1,2\nB,3,4\nC,,\n", 3),
        ("grade,x\naverage,1\ngood,2\naverage,3\n", 3),
        ("firm,town,x\nShell,London,1\nEni,Rome,2\nTotal,Paris,3\n", 3),
        ("x,y\n1,2\n2,3\n4,1\n7,6\n", 4),
        ("id,x,y\nA,1,2\nB,2,3\nC,4,1\n,7,5\n", 4),
        ("id,x,y\nA,1,2\nB,2,3\nC,4,1\n,7,6\n", 3),
        ("name,age,score\nAnna,30,80\nBen,52,71\nSuma,41,97\n", 3),
        ("name,age,children\nAnna,30,1\nBen,55,1\nSuma,41,2\n", 3),
        ("name,age\nAnna,30\nBen,52\nSuma,41\n", 3),
        ("name,age\nAnna,30\nBen,52\nMean,45\n", 3),
        ("name,age,score\nAnna,30,80\nBen,52,71\nSuma,82,151\n", 2),
        ("name,age,debt\nAnna,30,80\nBen,53,71\nTotal,41.5,151\n", 2),
        ("name,x\nA,1\nB,2\nC,4\nTotal,7\nAverage,2.33\n", 3),
        ("name,x\nA,1\nB,2\nSubtotal,3\nC,4\nGrand total,7\n", 4),
        ("name,x\nA,1\nB,2\nname,x\nC,4\nTotal,7\n", 3),
        ("name,x\nA,1\nB,?\nC,4\nTotal,5\n", 3),
        ("name,x,share\nA,1,.1\nB,2,.2\nC,3,.1\nD,4,.9\nE,5,.5\nTotal,15,.47\n", 5),
        ("id,x,y\n,-,-\nA,1,2\nB,3,4\n", 2),
        (",x\n0,5\n1,7\n", 2),
        ("x\n1,5\n2,5\n3\n", 3),
    ],
)
def test_only_totals_and_remarks_are_skipped(content, rows):
    loaded = load(content)
    assert (loaded.reading.header, len(loaded.frame)) == (1, rows)


def test_a_last_row_that_does_not_add_up_is_named():
    [note] = load("name,age\nAnna,30\nBen,52\nSuma,41\n").notes
    assert note.startswith("Kept the lines that start 'Suma'")


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("name,x\nA,1\nB,2\nSouth branch\nC,3\nD,4\n", "line 4"),
        ("name,x\nNorth\nA,1\nB,2\nSouth\nC,3\nD,4\n", "lines 2, 5"),
        ("name,x\nA,1\nB,2\n\nSouth,\nC,3\nD,4\n", "line 5"),
        ("x,name\n1,A\n2,B\nSouth,\n3,C\n4,D\n", "line 4"),
        ("name,x\nA,1\nB,2\nSouth\nname,x\nC,3\nD,4\n", "line 4"),
    ],
)
def test_a_heading_between_rows_is_skipped_with_a_note(content, lines):
    loaded = load(content)
    assert loaded.frame.to_dict("list") == {"name": list("ABCD"), "x": [1, 2, 3, 4]}
    assert f"Skipped {lines} as a heading" in loaded.notes[-1]


@pytest.mark.parametrize("line", ["C;3;4", "7", "C,3"])
def test_a_broken_row_is_no_heading(line):
    with pytest.raises(ceils.InputError, match="Line 4"):
        load(f"name,x,y\nA,1,2\nB,2,3\n{line}\nD,4,5\nE,5,6\n")


def test_a_row_that_is_blank_save_for_its_name_is_no_heading():
    assert load("name,x\nA,1\nB,\nC,3\nD,4\n").frame["name"].tolist() == list("ABCD")

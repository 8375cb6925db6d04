import pytest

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
        (",x\n0,5\n1,7\n", 2),
        ("x\n1,5\n2,5\n3\n", 3),
    ],
)
def test_only_totals_and_remarks_are_skipped(content, rows):
    loaded = load(content)
    assert (loaded.reading.header, len(loaded.frame)) == (1, rows)

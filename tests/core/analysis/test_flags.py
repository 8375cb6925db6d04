import pandas as pd
import pytest

from ceils_core.analysis.flags import column_flags

NUMBERS = [20, 31, 44, 31, 57, 62, 25, 39, 48, 50, 33, 41, 29, 66]


@pytest.mark.parametrize(
    ("cells", "kind", "recodes"),
    [
        (
            ["Male", "male", "Male", "fe male", "Female", "Female"],
            "spelling",
            {"male": "Male", "fe male": "Female"},
        ),
        (["a", "b", "?", "b"], "missing", {"?": None}),
        ([*NUMBERS, "refused"], "stray", {"refused": None}),
        (["1.2.3", "a", "a"], None, None),
    ],
)
def test_flags(cells, kind, recodes):
    flags = [(flag.kind, flag.recodes) for flag in column_flags(pd.Series(cells, name="x"))]
    assert flags == [(kind, recodes)] * bool(kind)

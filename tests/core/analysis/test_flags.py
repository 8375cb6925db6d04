import numpy as np
import pandas as pd
import pytest

from ceils_core.analysis.flags import column_flags, leak_flags

NUMBERS = [20, 31, 44, 31, 57, 62, 25, 39, 48, 50, 33, 41, 29, 66]


@pytest.mark.parametrize(
    ("cells", "kind", "recodes"),
    [
        (["A1", "A2", "A3"], "id", {}),
        ([7, 8, 9], "id", {}),
        (["x", "x", None], "constant", {}),
        (["2024-01-31", "2024-02-01", "2024-03-01"], "date", {}),
        (["31/01/2024 10:00", "1/2/24", "3 Mar 2024"], "date", {}),
        ([f"said that case {n} was fine" for n in range(150)], "text", {}),
        (
            ["Male", "male", "Male", "fe male", "Female", "Female"],
            "spelling",
            {"male": "Male", "fe male": "Female"},
        ),
        (["a", "b", "?", "b"], "missing", {"?": None}),
        ([*NUMBERS, "refused"], "missing", {"refused": None}),
        ([*NUMBERS, -9], "missing", {-9: None}),
        ([*NUMBERS, 999], "missing", {999: None}),
        ([*NUMBERS, 98, 99], None, None),
        ([-1, 0, 1, 0], None, None),
        ([-2, -1, 5, 9, 9], None, None),
        (["1.2.3", "a", "a"], None, None),
    ],
)
def test_flags(cells, kind, recodes):
    flags = [(flag.kind, flag.recodes) for flag in column_flags(pd.Series(cells, name="x"))]
    assert flags == [(kind, recodes)] * bool(kind)


def test_only_a_feature_that_gives_the_outcome_away_is_flagged():
    random = np.random.default_rng(0)
    level = random.normal(size=400)
    data = pd.DataFrame(
        {
            "paid": np.where(level > 0, random.uniform(1, 9, 400), 0),
            "letter": np.where(level > 0, "welcome", random.choice(["sorry", "again"], 400)),
            "strong": level + random.normal(0, 0.5, 400),
            "rare": random.integers(0, 100, 400).astype(str),
        }
    )
    flags = leak_flags(data, tuple(data), 1.0 * (level > 0))
    assert [flag.column for flag in flags] == ["paid", "letter"]

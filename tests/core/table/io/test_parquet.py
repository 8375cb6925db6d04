import io
from datetime import date, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ceils_core.table.io.parquet import read_parquet
from ceils_core.table.io.read import load_table


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file)
    return file.getvalue()


def test_parquet_types_become_the_usual_few():
    stored = pa.table(
        {
            "small": pa.array([1, 2], pa.int8()),
            "count": pa.array([1, None], pa.uint16()),
            "single": pa.array([0.1, 2], pa.float32()),
            "money": [Decimal("1.200"), Decimal("2.5")],
            "day": [date(2024, 1, 2), None],
            "hour": [time(9, 30), None],
            "town": pa.array(["Rome", "Oslo"]).dictionary_encode(),
            "grade": pd.Categorical(["high", "low"], ["low", "high"], ordered=True),
            "tags": [[1], [2, 3]],
        }
    )
    loaded = load_table(parquet(stored), "file")
    first = [1, 1.0, 0.1, 1.2, pd.Timestamp("2024-01-02"), "09:30:00.000000", "Rome", "high"]
    assert loaded.frame.iloc[0].tolist() == first
    assert list(loaded.frame.dtypes[:4]) == [np.int64, float, float, float]
    assert list(loaded.frame.select_dtypes("category")) == ["grade"]
    assert list(loaded.frame["grade"].cat.categories) == ["low", "high"]
    assert "Left out 'tags'" in loaded.notes[0]
    assert read_parquet(parquet(stored), "file").schema.field("small").type == pa.int8()


def test_views_and_wrapped_types_are_read_as_what_they_hold():
    words = ["a name of more than twelve bytes", None, "b"]
    kinds = [pa.string_view(), pa.binary_view(), pa.large_string(), pa.large_binary(), pa.json_()]
    columns = {str(kind): pa.array(words, kind) for kind in kinds}
    columns["half"] = pa.array(np.array([0.5, 1, 2], np.float16))
    columns["money"] = pa.array([Decimal("1.5")] * 3, pa.decimal32(5, 1))
    columns["lists"] = pa.array([[1], [], [2]], pa.list_view(pa.int8()))
    frame = load_table(parquet(pa.table(columns)), "file").frame
    assert frame.iloc[0].tolist() == [words[0]] * 5 + [0.5, 1.5]
    assert frame.iloc[1].isna().sum() == 5

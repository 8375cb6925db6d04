import networkx as nx
import pandas as pd
import pytest

import ceils_core as ceils

DAYS = pd.Series(pd.date_range("2024-01-01", periods=2))


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        DAYS.dt.tz_localize("UTC"),
        DAYS.dt.date,
        DAYS.dt.to_period("M"),
        DAYS.astype("category"),
        DAYS.astype("timestamp[us][pyarrow]"),
        DAYS - DAYS[0],
        pd.Series([3, pd.Timedelta(days=3)]),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_a_date_or_duration_in_a_numeric_feature_is_refused(cells):
    explainer = ceils.fit(
        pd.DataFrame({"tenure": [1, 5, 9]}),
        nx.empty_graph(["tenure"], nx.DiGraph),
        desired=ceils.AtLeast(6),
        model=lambda rows: rows["tenure"],
    )
    with pytest.raises(ceils.InputError, match="Column 'tenure' holds dates or durations"):
        explainer.explain(pd.DataFrame({"tenure": cells}))

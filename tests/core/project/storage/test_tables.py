import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import graph_of


@pytest.mark.parametrize(
    "cut",
    [
        lambda x: pd.cut(x, [-9, -1, 0, 1, 9, 20]),
        lambda x: pd.cut(x, [-np.inf, -0.1, 0.7, np.inf], right=False),
        lambda x: pd.qcut(x, 4),
    ],
)
def test_binned_columns_are_saved_and_explain_the_same(tmp_path, cut):
    pay, noise = np.random.default_rng(0).normal(size=(2, 200))
    data = pd.DataFrame({"pay": pay, "band": cut(pay + noise)})
    data["score"] = pd.cut(pay + data["band"].cat.codes + noise[::-1], [-20, 1.5, 20])
    data["spare"] = data["band"].mask(pay > 1)
    explainer = ceils.fit(
        data,
        graph_of([], [("pay", "band")]),
        target="score",
        desired=pd.Interval(1.5, 20.0),
        model="logistic",
        mechanisms={"band": "linear"},
    )
    rules = {"band": ceils.Rule("increase_only", maximum=data["band"].cat.categories[2])}
    ceils.save(explainer, tmp_path / "p.ceils", rules)
    loaded = ceils.load(tmp_path / "p.ceils")
    pd.testing.assert_frame_equal(loaded.data, data)
    before, after = explainer.explain(data.head(20), rules), loaded.explain(data.head(20))
    assert "found" in set(before.status)
    pd.testing.assert_frame_equal(after.to_frame(), before.to_frame(), check_exact=True)

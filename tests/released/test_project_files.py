import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import STORED


@pytest.mark.parametrize("name", ["version-1", "version-1-trees", "version-1-onnx"])
def test_a_version_1_file_gives_the_plans_it_gave_then(name):
    """Never write these files again: they stand for those that users have."""
    explainer = ceils.load(STORED / f"{name}.ceils")
    then = pd.read_csv(STORED / f"{name}.csv", index_col=0)
    now = explainer.explain(explainer.applicants).to_frame()
    assert (now["status"] == "found").sum() >= 3
    numbers = list(then.select_dtypes("number").dropna(axis=1, how="all"))
    pd.testing.assert_frame_equal(
        now[numbers].astype(float), then[numbers].astype(float), rtol=1e-6
    )
    assert now["status"].tolist() == then["status"].tolist()

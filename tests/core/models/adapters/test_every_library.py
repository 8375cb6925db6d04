"""Each library's model means here what it means at home, and survives saving and travel."""

import pickle

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests import libraries
from tests.libraries import YEARS

UNSAVED = {
    "lightgbm linear trees",
    "xgboost linear",
    "catboost",
    "statsmodels formula",
    "keras",
    "function",
}
SAVED = [
    *("pipeline", "passthrough", "skops", "onnx"),
    *("lightgbm", "lightgbm file, one-hot", "xgboost booster", "xgboost file"),
]


@pytest.mark.parametrize(("name", "count"), libraries.CASES)
def test_the_scores_are_the_librarys_and_its_predict_approves_every_plan(name, count):
    made, explainer = libraries.made(name, count), libraries.explainer(name, count)
    wanted, data = ("good" if count == 2 else "fair"), libraries.table(count)
    if not made.takes_blanks:
        assert explainer.score(data)[data[YEARS].isna()].isna().all()
        data = data.dropna()
    theirs = made.chances(data)[:, libraries.LABELS[count].index(wanted)]
    assert explainer.score(data).to_numpy() == pytest.approx(theirs, abs=made.precision)

    rows = data.head(10)
    result = explainer.explain(rows)
    approved = np.array(made.decisions(rows, count)) == wanted
    assert result.status.tolist() == np.where(approved, "already", "found").tolist()
    assert not approved.all()
    assert set(made.decisions(result.counterfactual, count)) == {wanted}


@pytest.mark.parametrize(
    ("name", "count"),
    [*((name, 2) for name in [*SAVED, "fixed threshold"]), ("lightgbm", 3), ("xgboost", 3)],
)
def test_a_saved_model_gives_the_same_plans(name, count, tmp_path, recwarn):
    explainer, rows = libraries.explainer(name, count), libraries.table(count).head(6)
    ceils.save(explainer, tmp_path / "p.ceils")
    assert not [x for x in recwarn if "can't hold" in str(x.message)]
    loaded = pickle.loads(pickle.dumps(ceils.load(tmp_path / "p.ceils")))
    pd.testing.assert_frame_equal(
        loaded.explain(rows).to_frame(), explainer.explain(rows).to_frame()
    )


@pytest.mark.parametrize("name", sorted(UNSAVED))
def test_saving_says_at_once_what_it_leaves_out(name, tmp_path):
    explainer, data = libraries.explainer(name), libraries.table(2)
    with pytest.warns(
        UserWarning, match=r"can't hold. Give it again, with ceils.load\(path, model"
    ):
        ceils.save(explainer, tmp_path / "p.ceils")
    loaded = ceils.load(tmp_path / "p.ceils", model=libraries.made(name).model)
    assert loaded.score(data).equals(explainer.score(data))

import pickle
import re

import lightgbm
import numpy as np
import pandas as pd
import pytest

from ceils_core.errors import InputError
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.boosters import (
    AMOUNT,
    TABLE,
    THREE,
    TWO,
    lightgbm_text,
    scores,
    with_values,
)

SMALL = {"n_estimators": 8, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5, "cat_smooth": 1}


def regressor(table=TABLE, amount=AMOUNT, categories="auto", **options):
    model = lightgbm.LGBMRegressor(**SMALL | options)
    return model.fit(table, amount, categorical_feature=categories)


def edge_cases(content):
    lines = re.findall(rb"^threshold=(.*)", content, re.MULTILINE)
    cuts = np.array(b" ".join(lines).split(), dtype=float)
    odd = [0, np.nan, 1e-36, -1e-36, np.inf, -np.inf]
    return with_values([*cuts, *np.nextafter(cuts, 9), *np.nextafter(cuts, -9), *odd * 20])


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        (TWO, {}),
        (TWO, {"sigmoid": 0.4, "zero_as_missing": True}),
        (TWO, {"use_missing": False, "boosting_type": "dart"}),
        (TWO, {"min_child_samples": 1000}),
        (THREE, {}),
        (THREE, {"objective": "multiclassova", "sigmoid": 2}),
        (THREE, {"boosting_type": "rf", "subsample": 0.6, "subsample_freq": 1}),
    ],
)
def test_probabilities_are_lightgbms(outcome, options):
    model = lightgbm.LGBMClassifier(**SMALL | options).fit(TABLE, outcome)
    content = lightgbm_text(model)
    rows = edge_cases(content)
    assert open_model(content, "m").labels == tuple(model.classes_)
    np.testing.assert_allclose(scores(content, rows), model.predict_proba(rows), atol=1e-14)


@pytest.mark.parametrize("root", [False, True])
@pytest.mark.parametrize(
    "objective", ["l2", "l1", "huber", "fair", "quantile", "mape", "poisson", "gamma", "tweedie"]
)
def test_numbers_are_lightgbms(objective, root):
    model = regressor(objective=objective, reg_sqrt=root, num_leaves=90, min_child_samples=2)
    content = lightgbm_text(model)
    rows = edge_cases(content)
    np.testing.assert_allclose(scores(content, rows), model.predict(rows), rtol=1e-13)


def test_cross_entropy():
    plain, weighted = (
        regressor(amount=AMOUNT / AMOUNT.max(), objective=name)
        for name in ("xentropy", "xentlambda")
    )
    np.testing.assert_allclose(scores(lightgbm_text(plain), TABLE)[:, 1], plain.predict(TABLE))
    np.testing.assert_allclose(scores(lightgbm_text(weighted), TABLE), weighted.predict(TABLE))


def test_levels_may_be_text_reordered_or_unseen():
    model = regressor()
    rows = TABLE.assign(job=TABLE.job.cat.rename_categories({"m": "new"}))
    rows["branch"] = rows.branch.cat.rename_categories({100: 5})
    reordered = rows.assign(job=rows.job.cat.reorder_categories(["new", "z", "a b"]))
    plain = rows.astype({"job": object, "branch": float})
    for given in (reordered, plain, plain.convert_dtypes()):
        np.testing.assert_allclose(scores(lightgbm_text(model), given), model.predict(rows))


@pytest.mark.parametrize(
    ("table", "categories"),
    [
        (TABLE.assign(job=TABLE.job.cat.as_ordered()), "auto"),
        (TABLE.assign(branch=TABLE.branch.cat.as_ordered()), "auto"),
        (TABLE.assign(job=TABLE.branch.astype(int)), ["job", "branch"]),
        (TABLE.assign(pay=pd.Categorical(["same"] * len(TABLE))), "auto"),
        (TABLE.assign(job=(TABLE.job == "z").astype("category")), "auto"),
        (TABLE, ["job"]),
    ],
)
def test_lists_of_levels_find_their_inputs(table, categories):
    model = regressor(table, categories=categories)
    np.testing.assert_allclose(scores(lightgbm_text(model), table), model.predict(table))


def test_levels_that_fit_two_inputs_are_refused():
    table = pd.DataFrame({"code": THREE, "grade": pd.Categorical(THREE[::-1] + 5, ordered=True)})
    with pytest.raises(InputError, match="which of 'code', 'grade' has the levels 5, 6, 7"):
        open_model(lightgbm_text(regressor(table, categories=["code"])), "m")


def test_an_array_has_numbered_inputs_and_its_own_codes():
    table = TABLE.assign(job=TABLE.job.cat.codes).astype(float)
    booster = regressor(table.to_numpy(), categories=[2, 4]).booster_
    content = lightgbm_text(booster)
    assert not open_model(content, "m").named
    rows = table.assign(job=np.resize([-1, -0.5, 0, 1.7, 2, 99, np.nan], len(table)))
    np.testing.assert_allclose(scores(content, rows), booster.predict(rows.to_numpy()))
    with pytest.raises(InputError, match=r"'input 3' takes numbers.*trained on codes"):
        scores(content, TABLE)


def test_values_of_the_wrong_kind_are_refused():
    content = lightgbm_text(regressor())
    with pytest.raises(InputError, match="'pay' takes numbers; got 'high'"):
        scores(content, TABLE.assign(pay="high"))
    with pytest.raises(InputError, match="'job' takes the levels 'z', 'a b', 'm'; got 1"):
        scores(content, TABLE.assign(job=1))


def test_what_cannot_be_represented_is_named():
    ranker = lightgbm.LGBMRanker(**SMALL).fit(TABLE, THREE, group=[len(TABLE)])
    custom = regressor(objective=lambda truth, guess: (guess - truth, np.ones(len(truth))))
    linear = regressor(linear_tree=True)
    for model, word in ((ranker, "lambdarank"), (custom, "custom"), (linear, "linear_tree")):
        with pytest.raises(InputError, match=word):
            open_model(lightgbm_text(model), "m")


def test_windows_text_reads_the_same_and_travels_to_a_worker():
    model = regressor()
    file = open_model(b"\xef\xbb\xbf" + lightgbm_text(model).replace(b"\n", b"\r\n"), "m")
    copy = pickle.loads(pickle.dumps(file))
    np.testing.assert_array_equal(copy.predict(TABLE, "prediction"), model.predict(TABLE))

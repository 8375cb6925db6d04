import json
import pickle

import numpy as np
import pytest
import xgboost

from ceils_core.errors import InputError
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.boosters import (
    AMOUNT,
    TABLE,
    THREE,
    TWO,
    scores,
    with_values,
    xgboost_json,
)

SMALL = {"n_estimators": 12, "n_jobs": 1, "enable_categorical": True}
NUMBERS = TABLE[["pay", "debt", "flag"]]
PAIR = np.column_stack([AMOUNT, TWO])


def regressor(table=TABLE, amount=AMOUNT, **options):
    return xgboost.XGBRegressor(**SMALL | options).fit(table, amount)


def classifier(outcome=TWO, **options):
    return xgboost.XGBClassifier(**SMALL | options).fit(TABLE, outcome)


def edge_cases(content):
    """Each threshold, and the numbers around the point from which float32 rounds up to it."""
    booster = json.loads(content)["learner"]["gradient_booster"]
    trees = booster.get("gbtree", booster)["model"]["trees"]
    cuts = np.unique(np.float32([x for tree in trees for x in tree["split_conditions"]]))
    middle = (cuts.astype(float) + np.nextafter(cuts, np.float32(-99))) / 2
    around = [*middle, *np.nextafter(middle, 99), *np.nextafter(middle, -99)]
    return with_values([*cuts, *around, *[0, np.nan] * 20])


def assert_same(ours, theirs):
    """The exponential may differ in its last bit from one C library to another."""
    assert ours.dtype == np.float32
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=2e-7)


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        (TWO, {}),
        (TWO, {"base_score": 0.2, "max_cat_to_onehot": 50}),
        (TWO, {"objective": "reg:logistic"}),
        (TWO, {"booster": "dart", "rate_drop": 0.4}),
        (THREE // 2, {"num_parallel_tree": 3, "subsample": 0.5}),
        (THREE, {}),
        (THREE, {"objective": "multi:softmax", "num_parallel_tree": 2}),
    ],
)
def test_probabilities_are_xgboosts(outcome, options):
    model = classifier(outcome, **options)
    content = xgboost_json(model)
    rows = edge_cases(content)
    assert open_model(content, "m").labels == tuple(model.classes_)
    assert_same(scores(content, rows), model.predict_proba(rows))


@pytest.mark.parametrize(
    "objective",
    ["reg:squaredlogerror", "reg:pseudohubererror", "count:poisson", "reg:gamma", "reg:tweedie"],
)
def test_numbers_are_xgboosts(objective):
    model = regressor(objective=objective)
    assert_same(scores(xgboost_json(model), TABLE), model.predict(TABLE))


@pytest.mark.parametrize(
    ("amount", "options"),
    [
        (AMOUNT, {"n_estimators": 150, "max_depth": 3}),
        (AMOUNT, {"max_depth": 12}),
        (AMOUNT, {"objective": "reg:absoluteerror"}),
        (AMOUNT, {"objective": "reg:quantileerror", "quantile_alpha": [0.1, 0.9]}),
        (THREE // 2, {"objective": "binary:logitraw"}),
        (PAIR, {}),
    ],
)
def test_sums_agree_to_the_last_bit(amount, options):
    model = regressor(amount=amount, **options)
    content = xgboost_json(model)
    rows = edge_cases(content)
    np.testing.assert_array_equal(scores(content, rows), model.predict(rows))
    np.testing.assert_array_equal(scores(content, rows[:1]), model.predict(rows[:1])[0])


def test_a_hinge_gives_a_score_and_a_decision():
    model = classifier(objective="binary:hinge")
    file = open_model(xgboost_json(model), "m")
    assert_same(file.predict(TABLE, "score of 1"), model.predict(TABLE, output_margin=True))
    np.testing.assert_array_equal(file.predict(TABLE, "predicts 1"), model.predict(TABLE))


def test_pruned_trees_on_an_array():
    model = regressor(NUMBERS.to_numpy(), tree_method="exact", gamma=8, enable_categorical=False)
    content = xgboost_json(model)
    assert str(2**31 - 1).encode() + b"," in content.split(b"split_indices")[1].split(b"]")[0]
    assert not open_model(content, "m").named
    assert_same(scores(content, NUMBERS), model.predict(NUMBERS.to_numpy()))


@pytest.mark.parametrize("is_old", [False, True])
def test_early_stopping_ends_at_the_best_iteration(is_old):
    model = xgboost.XGBClassifier(**SMALL, early_stopping_rounds=3, num_parallel_tree=2)
    model.fit(TABLE, THREE, eval_set=[(TABLE, THREE[::-1])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    content = xgboost_json(model)
    if is_old:
        content = content.replace(b"iteration_indptr", b"unknown")
    assert_same(scores(content, TABLE), model.predict_proba(TABLE))


def test_levels_may_be_text_or_reordered_but_not_unseen():
    model = regressor()
    content = xgboost_json(model)
    reordered = TABLE.assign(job=TABLE.job.cat.reorder_categories(["m", "z", "a b"]))
    for given in (reordered, TABLE.astype({"job": object, "branch": float})):
        assert_same(scores(content, given), model.predict(TABLE))
    with pytest.raises(InputError, match="'job' was not trained on the level 'new'"):
        scores(content, TABLE.assign(job="new"))
    with pytest.raises(InputError, match="'pay' takes numbers; got 'high'"):
        scores(content, TABLE.assign(pay="high"))


def test_an_older_file_takes_codes_and_may_have_its_own_blank():
    model = regressor(missing=7, base_score=2.5)
    document = json.loads(xgboost_json(model))
    learner = document["learner"]
    del learner["gradient_booster"]["model"]["cats"]
    learner["learner_model_param"]["base_score"] = "2.5E0"
    learner["attributes"]["scikit_learn"] = '{"missing": 7}'
    content = json.dumps(document).encode()
    codes = TABLE.assign(job=TABLE.job.cat.codes.replace(-1, np.nan), branch=TABLE.branch.cat.codes)
    assert_same(scores(content, codes), model.predict(TABLE))
    with pytest.raises(InputError, match=r"'job' takes numbers.*from version 3\.1"):
        scores(content, TABLE)


def test_accented_levels_are_read_rightly_or_refused():
    table = TABLE.assign(job=TABLE.job.cat.rename_categories({"z": "Zürich"}))
    model = regressor(table)
    if xgboost.__version__.startswith(("3.1.", "3.2.")):
        with pytest.raises(InputError, match="'job' have letters outside ASCII"):
            open_model(xgboost_json(model), "m")
    else:
        assert_same(scores(xgboost_json(model), table), model.predict(table))


@pytest.mark.parametrize(
    ("amount", "options", "words"),
    [
        (AMOUNT, {"booster": "gblinear"}, "gblinear"),
        (TWO, {"objective": "rank:pairwise"}, "rank:pairwise"),
        (TWO, {"objective": "binary:logistic", "base_score": 1e-7}, "base score"),
        (AMOUNT, {"objective": "survival:cox"}, "survival:cox"),
        (PAIR, {"multi_strategy": "multi_output_tree"}, "multi_output_tree"),
        (PAIR > [5, 0], {"objective": "binary:logistic"}, "several outcomes"),
    ],
)
def test_what_cannot_be_represented_is_named(amount, options, words):
    with pytest.raises(InputError, match=words):
        open_model(xgboost_json(regressor(NUMBERS, amount, **options)), "m")


def test_other_ways_of_saving_are_told_the_right_one():
    booster = regressor().get_booster()
    dump = f"[{','.join(booster.get_dump(dump_format='json'))}]"
    for content in (bytes(booster.save_raw("ubj")), booster.save_config().encode(), dump.encode()):
        with pytest.raises(InputError, match=r'save_model\("model.json"\)'):
            open_model(content, "m")


def test_windows_text_reads_the_same_and_travels_to_a_worker():
    model = regressor()
    text = json.dumps(json.loads(xgboost_json(model)), indent=1).replace("\n", "\r\n")
    copy = pickle.loads(pickle.dumps(open_model(text.encode("utf-8-sig"), "m")))
    assert_same(copy.predict(TABLE, "prediction"), model.predict(TABLE))

"""What `fit` does where a model leaves its inputs or its labels open."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import ceils_core as ceils
from tests import libraries
from tests.helpers import graph_of, one
from tests.model_files import as_skops, to_onnx

X = np.arange(-30, 30)
DATA = pd.DataFrame({"x": X, "label": np.where(X > 0, "yes", "no")})
SIGMOID = 1 / (1 + np.exp(-5))


def fit(model, data=DATA, **options):
    options = {"target": "label", "desired": "yes"} | options
    return ceils.fit(data, graph_of(["x"]), model=model, **options)


def two_columns(rows):
    chance = 1 / (1 + np.exp(-rows["x"].to_numpy()))
    return np.column_stack([1 - chance, chance])


@pytest.fixture(scope="module", params=["keras", "function"])
def numbered(request):
    """A model whose label 1 has the chance sigmoid(x)."""
    if request.param == "function":
        return two_columns
    import keras

    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
    model.set_weights([np.ones((1, 1)), np.zeros(1)])
    return model


@pytest.mark.parametrize("order", [["no", "yes"], ["yes", "no"]])
def test_the_order_of_the_outcomes_categories_does_not_turn_the_score_over(numbered, order):
    data = DATA.assign(label=pd.Categorical(DATA["label"], order))
    assert fit(numbered, data).score(one(x=5)).item() == pytest.approx(SIGMOID)


def test_with_nothing_to_go_by_it_asks_which_label_is_meant(numbered):
    with pytest.raises(ceils.InputError, match="Which of them is 'yes'"):
        fit(numbered, target=None)
    unrelated = DATA.assign(label=pd.Categorical(["yes", "no"] * 30, ["yes", "no"]))
    with pytest.raises(ceils.InputError, match="Which of them is"):
        fit(numbered, unrelated)
    for desired, score in ((1, SIGMOID), (0, 1 - SIGMOID)):
        explainer = fit(numbered, target=None, desired=desired)
        assert explainer.score(one(x=5)).item() == pytest.approx(score, abs=1e-6)


def test_a_model_of_the_bad_label_is_read_as_one(numbered):
    data = DATA.assign(label=np.where(X > 0, "bad", "good"))
    with pytest.warns(UserWarning, match="labels 0, 1 are taken to mean 'good', 'bad'"):
        explainer = fit(numbered, data, desired="good")
    assert explainer.explain(one(x=5)).counterfactual["x"].item() == -1


def test_three_labels_in_an_order_of_their_own():
    grades = pd.cut(X, 3, labels=["low", "mid", "high"])
    model = LogisticRegression().fit(DATA[["x"]], grades.codes)
    with pytest.warns(UserWarning, match="taken to mean 'low', 'mid', 'high'"):
        explainer = fit(model, DATA.assign(label=grades.astype(str)), desired="high")
    assert explainer.score(DATA).tolist() == model.predict_proba(DATA[["x"]])[:, 2].tolist()


def test_a_function_may_name_its_columns():
    def named(rows):
        return pd.DataFrame(two_columns(rows)[:, ::-1], columns=["yes", "no"])

    assert fit(named, target=None).score(one(x=5)).item() == pytest.approx(SIGMOID)


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        (lambda rows: two_columns(rows)[:, 0], {}, "chance of another label"),
        (lambda rows: -rows["x"], {"target": "size", "desired": ceils.AtLeast(0)}, "a low score"),
    ],
)
def test_a_model_that_does_worse_than_chance_draws_a_warning(model, options, cause):
    with pytest.warns(UserWarning, match=f"worse than chance.*{cause}"):
        fit(model, DATA.assign(size=X * 2), **options)


def test_a_sound_model_draws_no_warning():
    with warnings.catch_warnings(action="error"):
        fit(LogisticRegression().fit(DATA[["x"]], DATA["label"]))


def test_unnamed_inputs_are_named_in_a_warning():
    data = DATA.assign(z=X % 3)
    model = LogisticRegression().fit(data[["x", "z"]].to_numpy(), data["label"])
    with pytest.warns(UserWarning, match="in the table's order: 'x', 'z'"):
        ceils.fit(data, graph_of(["x", "z"]), target="label", desired="yes", model=model)
    with pytest.raises(ceils.InputError, match="takes 2 inputs and doesn't name them"):
        fit(model)


def test_a_given_threshold_overrides_the_models_own():
    model = FixedThresholdClassifier(LogisticRegression(C=0.001), threshold=0.8)
    model.fit(DATA[["x"]], DATA["label"])
    chances = model.predict_proba(DATA[["x"]])[:, 1]
    for threshold, needed in ((None, 0.8), (0.6, 0.6)):
        plan = fit(model, threshold=threshold).explain(one(x=-9)).counterfactual
        assert plan["x"].item() == X[chances > needed].min()


@pytest.mark.parametrize("desired", ["yes", "no"])
@pytest.mark.parametrize("positive", ["yes", "no"])
@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("inner", [DecisionTreeClassifier(max_depth=2), LinearSVC()])
def test_a_score_on_a_threshold_counts_as_the_model_counts_it(desired, positive, saved, inner):
    rows = pd.DataFrame({"x": [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2]})
    rows["label"] = ["no"] * 3 + ["yes", "no"] + ["yes"] * 3 + ["yes"] * 4
    cutoff = 0.75 if hasattr(inner, "predict_proba") else 0.25
    model = FixedThresholdClassifier(inner, threshold=cutoff, pos_label=positive)
    model.fit(rows[["x"]], rows["label"])
    given = ceils.read_model(io.BytesIO(as_skops(model))) if saved else model
    status = fit(given, rows, desired=desired).explain(rows).status
    assert (status == "already").tolist() == (model.predict(rows[["x"]]) == desired).tolist()


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_probabilities_that_are_not_what_the_model_decides_by_draw_a_warning():
    data = DATA.assign(label=np.where((X > 10) | (X % 4 == 0), "yes", "no"))
    model = SVC(kernel="linear", probability=True, class_weight={"yes": 3}, random_state=0)
    with pytest.warns(UserWarning, match=r"predict and a threshold of 0\.5 disagree"):
        fit(model.fit(data[["x"]], data["label"]), data)


@pytest.mark.parametrize("kind", ["onnx", "skops"])
@pytest.mark.parametrize("desired", ["yes", "no"])
def test_a_margin_is_held_against_zero_and_is_no_percentage(kind, desired):
    model = Perceptron().fit(DATA[["x"]], DATA["label"])
    model.coef_, model.intercept_ = np.array([[0.25]]), np.array([-1.0])  # Exactly 0 at 4.
    sample = DATA[["x"]].astype("float32")[:1]
    content = to_onnx(model, sample).SerializeToString() if kind == "onnx" else as_skops(model)
    explainer = fit(ceils.read_model(io.BytesIO(content)), desired=desired)
    result = explainer.explain(DATA)
    assert explainer.score(one(x=-8)).item() == -3
    assert (result.status == "already").tolist() == list(model.predict(DATA[["x"]]) == desired)
    assert set(model.predict(result.counterfactual)) == {desired}


def test_a_scorecard_may_still_be_given_a_bound_on_its_prediction():
    data, made = libraries.table(2).dropna(), libraries.made("statsmodels formula")
    explainer = ceils.fit(
        data,
        graph_of(libraries.SHUFFLED),
        desired=ceils.AtLeast(0.7),
        model=made.model,
    )
    assert explainer.score(data).tolist() == made.chances(data)[:, 1].tolist()


def test_a_booster_that_its_file_would_misread_is_scored_by_its_library():
    from xgboost import XGBClassifier

    data = DATA.assign(label=np.where(X % 7 == 0, "yes", "no"), x=X % 7 + 7 * (X > 0) * (X % 7 > 0))
    data.loc[:5, "x"] = -1
    model = XGBClassifier(n_estimators=5, missing=7 + 1, n_jobs=1)
    model.fit(data[["x"]], (data["label"] == "yes") | (data["x"] == 8))
    assert fit(model, data).score(data).tolist() == model.predict_proba(data[["x"]])[:, 1].tolist()


def test_levels_that_xgboost_would_garble_need_their_dtype():
    from xgboost import XGBClassifier

    data = DATA.assign(x=pd.Categorical(np.where(X > 0, "café", "bar"), ["café", "bar"]))
    model = XGBClassifier(n_estimators=2, enable_categorical=True, n_jobs=1).fit(data[["x"]], X > 0)
    assert fit(model, data).score(data).tolist() == model.predict_proba(data[["x"]])[:, 1].tolist()
    with pytest.raises(ceils.InputError, match="categorical dtype that it had in training"):
        fit(model, data.astype({"x": str}))

"""What every library's adapter must do."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import (
    GradientBoostingRegressor,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC, LinearSVC

import ceils_core as ceils
from ceils_core.samples.catalogue import FOLDER
from tests.core.models.adapters.examples import (
    APPROVED,
    DECISIONS,
    MATRIX,
    ROWS,
    histogram_pipeline,
    logistic,
    offered,
    on_matrix,
    opened,
)
from tests.model_files import (
    loans_pipeline,
    loans_table,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


class Scorer:
    def __init__(self, file):
        self.file, self.feature_names_in_ = file, file.inputs

    def __call__(self, table):
        return self.file.predict(table, APPROVED)


@pytest.mark.parametrize("form", ["object", "skops", "onnx"])
@pytest.mark.parametrize("pipeline", [loans_pipeline, histogram_pipeline])
def test_plans_hold_for_the_original_pipeline(pipeline, form):
    original, data = pipeline(), loans_table().head(500)
    explainer = ceils.fit(
        data,
        ceils.read_graph(FOLDER / "loans" / "graph.dot"),
        target="decision",
        desired="approved",
        model=original if form == "object" else Scorer(opened(original, form)),
        mechanisms=dict.fromkeys(["income", "seniority", "instalments", "rating"], "linear"),
    )
    denied = data[original.predict(data[list(ROWS)]) == "denied"].head(3)
    rules = {"gender": "immutable", "citizenship": "immutable", "rating": "non_actionable"}
    result = explainer.explain(denied, rules)
    assert (result.status == "found").all()
    assert (original.predict(result.counterfactual[list(ROWS)]) == "approved").all()


@pytest.mark.parametrize(
    ("form", "options"), [("skops", {}), ("onnx", {}), ("onnx", {"zipmap": False})]
)
def test_a_pipeline_scores_as_it_did_whatever_the_dtypes(form, options):
    file = opened(loans_pipeline(), form, **options)
    assert (file.inputs, file.named, file.notes) == (tuple(ROWS), True, ())
    assert file.labels == ("approved", "denied")
    assert offered(file) == [(APPROVED, "approved"), ("probability of denied", "denied")]
    expected = loans_pipeline().predict_proba(ROWS)[:, 0]
    for rows in (ROWS, ROWS.astype("category"), ROWS.convert_dtypes(), ROWS.iloc[:, ::-1]):
        scores = file.predict(rows, APPROVED)
        assert scores.dtype == (np.float64 if form == "skops" else np.float32)
        np.testing.assert_allclose(scores, expected, atol=1e-6)
    assert file.predict(ROWS.head(0), APPROVED).shape == (0,)


@pytest.mark.parametrize("form", ["skops", "onnx"])
def test_a_failure_to_score_gives_its_cause(form):
    file = opened(loans_pipeline(), form)
    for rows, output, message in [
        (ROWS.assign(gender="other"), APPROVED, "other|gender"),
        (ROWS.assign(age="old"), APPROVED, "old"),
        (ROWS.drop(columns="age"), APPROVED, "takes 'age'"),
        (ROWS, "risk", "must be one of"),
    ]:
        with pytest.raises(ceils.InputError, match=message):
            file.predict(rows, output)


def test_blanks_reach_a_model_that_takes_them_and_are_named_otherwise():
    rows = ROWS.convert_dtypes().assign(income=pd.array([None, 30000] * 100, dtype="Int64"))
    expected = histogram_pipeline().predict_proba(rows.astype({"income": float}))[:, 0]
    with pytest.raises(ceils.InputError, match="blanks in 'income'"):
        opened(logistic().fit(ROWS, DECISIONS), "skops").predict(rows, APPROVED)
    for form in ("skops", "onnx"):
        scores = opened(histogram_pipeline(), form).predict(rows, APPROVED)
        np.testing.assert_allclose(scores, expected, atol=1e-6)


def test_a_blank_level_is_the_one_seen_in_training():
    rows = ROWS.assign(gender=ROWS["gender"].mask(ROWS["age"] > 45))
    model = logistic().fit(rows, DECISIONS)
    for form in ("skops", "onnx"):
        scores = opened(model, form).predict(rows, APPROVED)
        np.testing.assert_allclose(scores, model.predict_proba(rows)[:, 0], atol=1e-5)


@pytest.mark.parametrize("form", ["skops", "onnx"])
@pytest.mark.parametrize("model", [LogisticRegression(), MLPClassifier(4, max_iter=5)])
@pytest.mark.parametrize("labels", [(-1, 3, 7), ("high", "low")])
def test_a_matrix_has_numbered_inputs_and_keeps_its_classes(form, model, labels):
    model.fit(MATRIX, np.resize(labels, len(MATRIX)))
    file = opened(model, form, MATRIX, zipmap=False)
    assert (file.inputs[:2], file.named) == (("input 1", "input 2"), False)
    assert json.dumps(file.labels) == json.dumps(labels)
    scores = [on_matrix(file, f"probability of {label}") for label in labels]
    np.testing.assert_allclose(np.transpose(scores), model.predict_proba(MATRIX), atol=1e-5)


@pytest.mark.parametrize("form", ["skops", "onnx"])
@pytest.mark.parametrize(
    ("model", "outcome", "names"),
    [
        (GradientBoostingRegressor(n_estimators=3), MATRIX[:, 0], ["prediction"]),
        (LinearRegression(), MATRIX[:, :2], ["prediction 1", "prediction 2"]),
    ],
)
def test_regressors(form, model, outcome, names):
    file = opened(model.fit(MATRIX, outcome), form, MATRIX)
    assert (offered(file), file.labels) == ([(name, None) for name in names], ())
    scores = np.transpose([on_matrix(file, name) for name in names]).squeeze()
    np.testing.assert_allclose(scores, model.predict(MATRIX), atol=1e-5)


@pytest.mark.parametrize("form", ["skops", "onnx"])
@pytest.mark.parametrize("model", [LinearSVC(), SVC()])
@pytest.mark.filterwarnings("ignore:Attribute `prob:FutureWarning")  # The converter reads them.
def test_margins_are_not_offered_as_probabilities(form, model):
    file = opened(model.fit(MATRIX, DECISIONS), form, MATRIX)
    assert not any(output.name.startswith("probability") for output in file.outputs)
    assert (on_matrix(file, "predicts denied") == (model.predict(MATRIX) == "denied")).all()
    if form == "skops":
        margins = on_matrix(file, "score of denied")
        np.testing.assert_allclose(margins, model.decision_function(MATRIX))

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble, linear_model, svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from ceils_core.models.adapters.read import open_model
from tests.model_files import to_onnx

pytestmark = pytest.mark.filterwarnings("ignore:Attribute `prob:FutureWarning")

MATRIX = np.random.default_rng(0).normal(size=(90, 3)).astype(np.float32)
PLAIN, RAW = {"zipmap": False}, {"raw_scores": True}
WITH_MARGINS = [
    (svm.LinearSVC(), {}),
    *[
        (model, options)
        for model in (
            svm.SVC(),
            linear_model.RidgeClassifier(),
            linear_model.SGDClassifier(random_state=0),
            linear_model.Perceptron(),
        )
        for options in ({}, PLAIN, RAW, PLAIN | RAW)
    ],
    (linear_model.LogisticRegression(), RAW),
    (ensemble.GradientBoostingClassifier(n_estimators=5), RAW),
    (ensemble.HistGradientBoostingClassifier(max_iter=5), PLAIN | RAW),
    (ensemble.AdaBoostClassifier(n_estimators=3), RAW),
]


def exported(model, options, labels):
    outcome = pd.qcut(MATRIX.sum(axis=1), 3, labels=False).clip(max=labels - 1)
    pipeline = make_pipeline(StandardScaler(), model)
    pipeline.fit(MATRIX[:, :2], np.array(["a", "b", "c"])[outcome])
    graph = to_onnx(pipeline, MATRIX[:1, :2], options={id(model): dict(options)})
    file = open_model(graph.SerializeToString(), "model")
    return pipeline, file, pd.DataFrame(MATRIX[:, :2], columns=file.inputs)


@pytest.mark.parametrize(("model", "options"), WITH_MARGINS, ids=str)
def test_a_margin_is_a_score_whose_sign_is_the_decision(model, options):
    pipeline, file, rows = exported(model, options, labels=2)
    assert [output.name for output in file.outputs] == ["score of b", "predicts a", "predicts b"]
    margins = file.predict(rows, "score of b")
    np.testing.assert_allclose(margins, pipeline.decision_function(rows.to_numpy()), atol=1e-4)
    np.testing.assert_array_equal(margins > 0, file.predict(rows, "predicts b"))


@pytest.mark.parametrize(("model", "options"), WITH_MARGINS, ids=str)
def test_among_three_labels_only_the_decision_is_offered(model, options):
    pipeline, file, rows = exported(model, options, labels=3)
    assert [output.name for output in file.outputs] == ["predicts a", "predicts b", "predicts c"]
    chosen = pipeline.predict(rows.to_numpy()) == "b"
    np.testing.assert_array_equal(file.predict(rows, "predicts b"), chosen)


def test_margins_scaled_to_add_up_to_one_are_no_probabilities():
    _, file, _ = exported(OneVsRestClassifier(svm.LinearSVC()), {}, labels=2)
    assert [output.name for output in file.outputs] == ["predicts a", "predicts b"]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize(
    "model",
    [
        linear_model.SGDClassifier(loss="log_loss", random_state=0),
        linear_model.SGDClassifier(loss="modified_huber", random_state=0),
        CalibratedClassifierCV(svm.LinearSVC(), cv=2),
        CalibratedClassifierCV(svm.LinearSVC(), cv=2, method="isotonic"),
        OneVsRestClassifier(linear_model.LogisticRegression()),
        ensemble.RandomForestClassifier(3),
        ensemble.AdaBoostClassifier(n_estimators=3),
        ensemble.BaggingClassifier(n_estimators=2),
        ensemble.VotingClassifier(
            [("a", GaussianNB()), ("b", DecisionTreeClassifier())],
            voting="soft",
            flatten_transform=False,
        ),
        BernoulliNB(),
        QuadraticDiscriminantAnalysis(),
        KNeighborsClassifier(weights="distance"),
        MLPClassifier((3,), max_iter=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_real_probabilities_stay(model, labels):
    _, file, _ = exported(model, {}, labels)
    assert file.outputs[0].name == "probability of a"


def test_a_regressor_gives_a_prediction():
    graph = to_onnx(svm.SVR().fit(MATRIX, MATRIX[:, 0]), MATRIX[:1])
    assert [x.name for x in open_model(graph.SerializeToString(), "m").outputs] == ["prediction"]

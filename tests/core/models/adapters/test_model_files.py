import copy
import io
import json
import pickle
import random
import warnings
import zipfile
from contextlib import suppress
from functools import cache

import joblib
import numpy as np
import onnx
import pandas as pd
import pytest
import sklearn
from onnx import TensorProto, helper, numpy_helper
from scipy.stats import uniform
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC

import ceils_core as ceils
from ceils_core.models.adapters import skops_archive
from ceils_core.models.adapters.read import Output, dump_estimator, match_inputs, open_model
from ceils_core.samples.catalogue import FOLDER
from tests.model_files import (
    CATEGORIES,
    as_onnx,
    as_skops,
    loans_inputs,
    loans_pipeline,
    loans_table,
    one_hot,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

APPROVED = "probability of approved"
ROWS, DECISIONS = loans_inputs().head(200), loans_table()["decision"].head(200)
MATRIX = StandardScaler().fit_transform(ROWS.drop(columns=CATEGORIES))
FLOAT = TensorProto.FLOAT


@cache
def histogram_pipeline():
    trees = HistGradientBoostingClassifier(max_iter=20, random_state=0)
    return one_hot(trees).fit(loans_inputs(), loans_table()["decision"])


def logistic():
    return one_hot(StandardScaler(), LogisticRegression())


def opened(model, form, frame=ROWS, **options):
    content = as_skops(model) if form == "skops" else as_onnx(model, frame, **options)
    return open_model(content, "model")


def on_matrix(file, output):
    return file.predict(pd.DataFrame(MATRIX, columns=file.inputs), output)


def built(nodes, inputs, outputs, weights=(), ml=3):
    """An ONNX file from (name, type, shape) for each input and output."""
    ports = [[helper.make_tensor_value_info(*port) for port in side] for side in (inputs, outputs)]
    graph = helper.make_graph(nodes, "model", *ports, initializer=weights)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", ml)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def sigmoid(batch=None, weights=None):
    weights = weights or numpy_helper.from_array(np.float32([[1], [-2]]), "w")
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["z"]),
        helper.make_node("Sigmoid", ["z"], ["y"]),
    ]
    return built(nodes, [("x", FLOAT, [batch, 2])], [("y", FLOAT, [batch, 1])], [weights])


def echo(kind, shape=(None,), names=("x",), gives=TensorProto.DOUBLE):
    node = helper.make_node("Cast", [names[0]], ["y"], to=gives)
    return built([node], [(name, kind, shape) for name in names], [("y", gives, shape)])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


class Scorer:
    def __init__(self, file):
        self.file, self.feature_names_in_ = file, file.inputs

    def __call__(self, table):
        return self.file.predict(table, APPROVED)


@pytest.mark.parametrize("form", ["object", "skops", "onnx"])
@pytest.mark.parametrize("pipeline", [loans_pipeline, histogram_pipeline])
def test_plans_hold_for_the_original_pipeline(pipeline, form):
    original, data = pipeline(), loans_table()
    explainer = ceils.fit(
        data,
        ceils.read_graph(FOLDER / "loans" / "graph.dot"),
        target="decision",
        desired="approved",
        model=original if form == "object" else Scorer(opened(original, form)),
        mechanisms=dict.fromkeys(["income", "seniority", "instalments", "rating"], "linear"),
    )
    denied = data[original.predict(loans_inputs()) == "denied"].head(5)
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
    assert file.outputs == (Output(APPROVED, "approved"), Output("probability of denied", "denied"))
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


ORDINARY = {
    "forest": one_hot(SimpleImputer(), RandomForestClassifier(3, n_jobs=2)),
    "network": one_hot(StandardScaler(), MLPClassifier(4, max_iter=5)),
    "levels in the trees": HistGradientBoostingClassifier(
        max_iter=3, categorical_features=CATEGORIES
    ),
    "grid": GridSearchCV(logistic(), {"logisticregression__tol": [0.1]}, cv=2, scoring="roc_auc"),
    "random": RandomizedSearchCV(
        logistic(), {"logisticregression__tol": uniform()}, n_iter=1, cv=2
    ),
    "sigmoid": CalibratedClassifierCV(logistic(), cv=2),
    "isotonic": CalibratedClassifierCV(logistic(), cv=2, method="isotonic"),
    "vote": VotingClassifier([("only", logistic())], voting="soft"),
    "selectors": make_pipeline(
        ColumnTransformer(
            [
                ("levels", OneHotEncoder(), make_column_selector(dtype_exclude=np.number)),
                ("logs", FunctionTransformer(np.log1p), ["income", "amount"]),
            ]
        ),
        SelectKBest(k=3),
        LogisticRegression(),
    ),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_estimators_survive_a_dump(kind):
    model = sklearn.clone(ORDINARY[kind]).fit(ROWS, DECISIONS)
    scores = open_model(dump_estimator(model), "model").predict(ROWS, APPROVED)
    np.testing.assert_allclose(scores, model.predict_proba(ROWS)[:, 0])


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
    assert (file.outputs, file.labels) == (tuple(Output(name, None) for name in names), ())
    scores = np.transpose([on_matrix(file, name) for name in names]).squeeze()
    np.testing.assert_allclose(scores, model.predict(MATRIX), atol=1e-5)


@pytest.mark.parametrize("form", ["skops", "onnx"])
@pytest.mark.parametrize("model", [LinearSVC(), SVC()])
def test_margins_are_not_offered_as_probabilities(form, model):
    file = opened(model.fit(MATRIX, DECISIONS), form, MATRIX)
    assert not any(output.name.startswith("probability") for output in file.outputs)
    assert (on_matrix(file, "predicts denied") == (model.predict(MATRIX) == "denied")).all()
    if form == "skops":
        margins = on_matrix(file, "score of denied")
        np.testing.assert_allclose(margins, model.decision_function(MATRIX))


def test_columns_of_every_type_under_altered_names():
    names = {"amount": "Credit amount", "age": "1st age (years)"}
    rows = ROWS.astype({"income": "float64", "rating": "float32"}).rename(columns=names)
    scalers = [
        (f"scale {j}", StandardScaler(), [c]) for j, c in enumerate(rows) if c not in CATEGORIES
    ]
    steps = ColumnTransformer([("levels", OneHotEncoder(), CATEGORIES), *scalers])
    model = make_pipeline(steps, LinearRegression()).fit(rows, DECISIONS == "approved")
    file = opened(model, "onnx", rows, numbers=None)
    matched = match_inputs(file, list(rows))
    assert matched["Credit_amount"] == "Credit amount"
    scores = file.predict(
        pd.DataFrame({name: rows[matched[name]] for name in matched}), "prediction"
    )
    np.testing.assert_allclose(scores, model.predict(rows), atol=1e-5)


def test_only_unambiguous_names_are_matched():
    names = ("age", "AGE", "debt_ratio", "Job_", "sex:0", "town", "_")
    file = open_model(echo(FLOAT, names=names), "model")
    columns = ["age", "Age ", "Debt ratio", "debt-Ratio", "Job?", "job", "Sex", "%%"]
    assert match_inputs(file, columns) == {
        "age": "age",
        "AGE": "Age ",
        "Job_": "Job?",
        "sex:0": "Sex",
    }


@pytest.mark.parametrize("batch", [None, "rows", 1, 4])
def test_a_sigmoid_with_any_batch_size(batch):
    file = open_model(sigmoid(batch), "model")
    assert file.outputs == (Output("prediction", None),)
    table = pd.DataFrame({"input 1": range(6), "input 2": [True, False] * 3})
    expected = 1 / (1 + np.exp(2 * table["input 2"] - table["input 1"]))
    np.testing.assert_allclose(file.predict(table, "prediction"), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "fits", "misfit", "message"),
    [
        (TensorProto.INT64, [2.0, -3.0], 2.5, "whole numbers .* got 2.5"),
        (TensorProto.INT64, [True, False], np.nan, "whole numbers .* got a blank"),
        (TensorProto.INT32, pd.Categorical([4, 5]), 2**31, "whole numbers"),
        (TensorProto.BOOL, [0, 1], 2, "true or false"),
        (FLOAT, [0.5, np.nan], 1e300, "numbers that fit"),
        (TensorProto.DOUBLE, ["0.1", None], "many", "numbers; got 'many'"),
        (TensorProto.DOUBLE, [True, None], pd.Timestamp(0), "numbers; got 1970"),
    ],
)
def test_casting_never_changes_a_value(kind, fits, misfit, message):
    file = open_model(echo(kind), "model")
    scores = file.predict(pd.DataFrame({"x": fits}), "prediction")
    np.testing.assert_array_equal(scores, pd.Series(fits).astype(float))
    with pytest.raises(ceils.InputError, match=f"input 'x' takes {message}"):
        file.predict(pd.DataFrame({"x": [misfit]}), "prediction")


@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_a_text_input_gets_values_as_they_are_spelled(dtype):
    keys = {"keys_strings": ["a", "2", "True", "nan"], "values_floats": [1.0, 2.0, 3.0, 4.0]}
    node = helper.make_node("LabelEncoder", ["x"], ["y"], domain="ai.onnx.ml", **keys)
    content = built([node], [("x", TensorProto.STRING, [None])], [("y", FLOAT, [None])])
    file = open_model(content, "model")
    for values, expected in [(["a", None], [1, 4]), ([2.0, np.nan], [2, 4]), ([True], [3])]:
        table = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
        assert file.predict(table, "prediction").tolist() == expected


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The pickle was loaded.",)


def test_pickles_are_refused_unloaded():
    files = [pickle.dumps(Trap(), protocol) for protocol in range(6)]
    for compress in (0, "zlib", "gzip", "bz2", "xz", "lzma"):
        joblib.dump(Trap(), buffer := io.BytesIO(), compress=compress)
        files.append(buffer.getvalue())
    for content in [*files, zipped({"archive/data.pkl": files[2]})]:
        with pytest.raises(ceils.InputError, match=r"pickle.*\nimport joblib.*\nskops\.io\.dump"):
            open_model(content, "model.onnx")


def test_the_two_lines_convert_a_pickle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = pickle.dumps(logistic().fit(ROWS, DECISIONS))
    (tmp_path / "bank's.pkl").write_bytes(content)
    with pytest.raises(ceils.InputError) as refusal:
        open_model(content, "bank's.pkl")
    exec("\n".join(str(refusal.value).splitlines()[-2:]))
    assert open_model((tmp_path / "bank's.skops").read_bytes(), "model").inputs == tuple(ROWS)


def with_external_weights():
    weights = numpy_helper.from_array(np.float32([[1], [2]]), "w")
    onnx.external_data_helper.set_external_data(weights, "weights.bin")
    weights.ClearField("raw_data")
    return sigmoid(weights=weights)


def with_lambda():
    return make_pipeline(FunctionTransformer(lambda x: x), LinearRegression()).fit(MATRIX, MATRIX)


UNUSABLE = {
    "empty": lambda: b"",
    "200 MB": lambda: bytes(201 * 2**20),
    "not an ONNX or skops": lambda: b"age,income\n30,100\n",
    "damaged": lambda: sigmoid()[:-20],
    "is damaged": lambda: as_skops(LinearRegression())[:-20],
    "Keras": lambda: zipped({"config.json": "{}", "model.weights.h5": ""}),
    "a Keras": lambda: b"\x89HDF\r\n\x1a\n",
    "not a skops file": lambda: zipped({"table.csv": ""}),
    "external data": with_external_weights,
    "image": lambda: echo(FLOAT, (None, 3, 8, 8)),
    "how many columns": lambda: echo(FLOAT, (None, None)),
    "one number a row": lambda: echo(FLOAT, gives=TensorProto.STRING),
    "Loop": lambda: built([helper.make_node("Loop", [], [])], [], []),
    "not fitted": lambda: as_skops(logistic()),
    "neither a classifier": lambda: as_skops(StandardScaler().fit(MATRIX)),
    "several outcomes": lambda: as_skops(RandomForestClassifier(1).fit(MATRIX, MATRIX > 0)),
    "not trusted: .*<lambda>": lambda: as_skops(with_lambda()),
    "not trusted: .*Scorer": lambda: as_skops(Scorer.__new__(Scorer)),
    "reads files": lambda: as_skops(make_pipeline(CountVectorizer(input="filename"), SVC())),
}


@pytest.mark.parametrize("message", UNUSABLE)
def test_what_is_no_usable_model_is_refused(message):
    with pytest.raises(ceils.InputError, match=f"'upload' .*{message}"):
        open_model(UNUSABLE[message](), "upload")


def test_an_archive_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(skops_archive, "MAX_UNPACKED_BYTES", 10_000)
    for member in (bytes(20_000), zipped({"data.npy": bytes(20_000)})):
        with pytest.raises(ceils.InputError, match="limit is 1 GB"):
            open_model(zipped({"schema.json": "{}", "1.npz": member}), "model")


def test_what_could_not_be_opened_again_is_not_dumped():
    assert [dump_estimator(m) for m in (with_lambda(), logistic(), len)] == [None] * 3


@pytest.mark.parametrize(("field", "value"), [(0, 0), (1, 10**6), (2, 10)])
def test_a_tree_with_a_wrong_index_is_refused(field, value):
    boosted, histogram = copy.deepcopy((loans_pipeline(), histogram_pipeline()))
    tree = boosted[-1].estimators_[-1, 0].tree_
    (tree.children_left, tree.children_right, tree.feature)[field][0] = value
    histogram[-1]._predictors[-1][0].nodes[("left", "right", "feature_idx")[field]][0] = value
    for model in (boosted, histogram):
        with pytest.raises(ceils.InputError, match="trees is damaged"):
            opened(model, "skops")


def test_an_onnx_tree_that_leads_back_to_its_root_is_refused():
    model = onnx.load_from_string(as_onnx(loans_pipeline(), ROWS))
    attributes = {a.name: a for node in model.graph.node for a in node.attribute}
    attributes["nodes_truenodeids"].ints[1] = 0
    with pytest.raises(ceils.InputError, match="trees is damaged"):
        open_model(model.SerializeToString(), "model")


def test_the_newer_tree_operator_is_checked_too():
    def two_splits(ends_in_leaf):
        node = helper.make_node(
            "TreeEnsemble",
            ["x"],
            ["y"],
            domain="ai.onnx.ml",
            n_targets=1,
            tree_roots=[0],
            nodes_featureids=[0, 0],
            nodes_modes=numpy_helper.from_array(np.uint8([0, 0])),
            nodes_splits=numpy_helper.from_array(np.float32([2, 1])),
            nodes_truenodeids=[1, 0],
            nodes_trueleafs=[0, int(ends_in_leaf)],
            nodes_falsenodeids=[2, 1],
            nodes_falseleafs=[1, 1],
            leaf_targetids=[0, 0, 0],
            leaf_weights=numpy_helper.from_array(np.float32([10, 20, 30])),
        )
        return built([node], [("x", FLOAT, [None, 1])], [("y", FLOAT, [None, 1])], ml=5)

    file = open_model(two_splits(ends_in_leaf=True), "model")
    assert file.predict(pd.DataFrame({"x": [1, 2, 3]}), "prediction").tolist() == [10, 20, 30]
    with pytest.raises(ceils.InputError, match="trees is damaged"):
        open_model(two_splits(ends_in_leaf=False), "model")


def test_another_version_is_a_note_not_a_warning():
    members = unzipped(as_skops(logistic().fit(ROWS, DECISIONS)))
    members["schema.json"] = members["schema.json"].replace(sklearn.__version__.encode(), b"1.5.0")
    with warnings.catch_warnings(action="error"):
        (note,) = open_model(zipped(members), "model").notes
    assert "saved with scikit-learn 1.5.0" in note


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.randrange(len(content))
        content[at : at + rng.choice([1, 1, 1, 4])] = [rng.choice([0, 49, rng.randrange(256)])]
    return bytes(content)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("form", "trials"), [("skops", 40), ("onnx", 250)])
@pytest.mark.parametrize(
    "trees",
    [GradientBoostingRegressor(n_estimators=2), HistGradientBoostingClassifier(max_iter=2)],
)
def test_damaged_files_raise_only_input_errors(form, trials, trees):
    rng = random.Random(0)
    model = one_hot(trees).fit(ROWS, (DECISIONS == "approved").astype(int))
    content = as_skops(model) if form == "skops" else as_onnx(model, ROWS)
    for trial in range(trials):
        if form == "skops" and trial % 4:  # Inside the archive, where no checksum catches it.
            members = unzipped(content)
            name = rng.choice(list(members)) if trial % 2 else "schema.json"
            damaged = zipped(members | {name: mutated(members[name], rng)})
        else:
            damaged = mutated(content, rng)
        with suppress(ceils.InputError):
            file = open_model(damaged, "model")
            assert file.predict(ROWS, file.outputs[0].name).shape == (len(ROWS),)

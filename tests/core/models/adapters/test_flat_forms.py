"""Proofs about other libraries' models, against their own predictions for every possible row."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula
import statsmodels.formula.api as smf
from catboost import CatBoostClassifier, CatBoostRegressor
from sklearn import ensemble, linear_model, model_selection, neural_network, svm, tree
from sklearn import preprocessing as steps
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import ceils_core as ceils
from ceils_core.models.adapters.flat_forms import sklearn_form, sklearn_steps
from ceils_core.models.adapters.read import dump_estimator, open_model
from ceils_core.recourse.engines.engine import Proposal
from ceils_core.recourse.engines.native.search import NativeSearch
from tests.helpers import graph_of

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

RANDOM = np.random.default_rng(0)
# Only every other step is in the data, so splits fall on steps, where float32 decides the side.
DATA = pd.DataFrame(
    {
        "rate": RANDOM.integers(0, 11, 300) / 5,
        "job": RANDOM.choice(["clerk", "cook", "nurse"], 300),
        "pay": RANDOM.integers(0, 9, 300) * 2,
        "kids": RANDOM.integers(0, 4, 300),
    }
)
DOMAINS = {
    "rate": np.arange(21) / 10,
    "job": ["clerk", "cook", "nurse"],
    "pay": range(17),
    "kids": range(4),
}
POINTS = (
    DATA.eval("pay / 4 - 2 * abs(rate - 0.6) + (kids == 2)")
    + (DATA["job"] == "cook")
    + RANDOM.normal(0, 0.4, 300)
)
YES, GRADES = 1 * (POINTS > 1.8), pd.qcut(POINTS, 3, labels=False)
NUMBERS = DATA.drop(columns="job")
GAPS = DATA.assign(rate=DATA["rate"].mask(DATA.index % 3 == 0))
SMALL = {"n_estimators": 4, "max_depth": 3, "random_state": 0}
NETWORK = {"hidden_layer_sizes": (4, 3), "solver": "lbfgs", "max_iter": 60, "random_state": 1}
QUIET = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}


def prepared(last, numbers=None, words=None, **options):
    columns = make_column_transformer(
        (words or steps.OneHotEncoder(drop="first"), ["job", "kids"]),
        (numbers or steps.StandardScaler(), ["rate"]),
        **{"remainder": "passthrough"} | options,
    )
    return make_pipeline(columns, last)


def fit(model, table, desired=1, **options):
    columns = {"rate": ceils.Column(step=0.1), "pay": ceils.Column(step=1)}
    options = {"desired": desired, "model": model, "columns": columns} | options
    return ceils.fit(table, graph_of(table), **options)


def check(explainer, table, says_yes):
    """For some denied rows, free and then with their pay fixed."""
    rows = table[~says_yes(table)].head(2)
    assert len(rows) == 2
    for fixed in ([], ["pay"]):
        rules = dict.fromkeys(fixed, "immutable")
        result = explainer.explain(rows, rules, engine="exact")
        for label, row in rows.iterrows():
            options = [[row[x]] if x in fixed or pd.isna(row[x]) else DOMAINS[x] for x in table]
            points = pd.DataFrame(itertools.product(*options), columns=list(table))
            numbers = table.select_dtypes("number")
            moves = (points[list(numbers)] - row[list(numbers)].astype(float)).abs()
            costs = (moves / numbers.std()).sum(axis=1) + (points.get("job") != row.get("job"))
            least = costs[says_yes(points)].to_numpy().min(initial=np.inf)
            assert least * 0.999 <= result.lower_bound[label] <= least * (1 + 1e-9)
            if np.isfinite(least):
                assert result.cost[label] == pytest.approx(least, rel=1e-3)


@pytest.fixture(autouse=True)
def no_help_from_the_search(monkeypatch):
    """On so small a table it would try every action, and leave the solver nothing to do."""

    def nothing(self, problem):
        return Proposal(np.zeros((1, len(problem.features))), False, False)

    monkeypatch.setattr(NativeSearch, "propose", nothing)


CLASSIFIERS = {
    "logistic": (prepared(LogisticRegression()), DATA),
    "network": (prepared(neural_network.MLPClassifier(**NETWORK), steps.RobustScaler()), DATA),
    "tree": (tree.DecisionTreeClassifier(max_depth=5, random_state=0), NUMBERS),
    "forest": (prepared(ensemble.RandomForestClassifier(**SMALL), sparse_threshold=1), DATA),
    "whole votes": (ensemble.RandomForestClassifier(4, random_state=0), NUMBERS),
    "extra trees": (prepared(ensemble.ExtraTreesClassifier(**SMALL), steps.MinMaxScaler()), GAPS),
    "boosting": (
        prepared(
            ensemble.GradientBoostingClassifier(**SMALL, learning_rate=0.6),
            words=steps.OrdinalEncoder(),
        ),
        DATA,
    ),
    "histograms": (
        ensemble.HistGradientBoostingClassifier(
            max_iter=5, learning_rate=0.6, categorical_features=["job", "kids"]
        ),
        GAPS,
    ),
    "imputed": (
        prepared(
            make_pipeline(SelectKBest(k=6), "passthrough", LogisticRegression()),
            make_pipeline(SimpleImputer(add_indicator=True), steps.MaxAbsScaler()),
            steps.OneHotEncoder(max_categories=3),
        ),
        GAPS,
    ),
    "imputed zeros": (
        make_pipeline(SimpleImputer(missing_values=0), LogisticRegression()),
        NUMBERS,
    ),
    "margin": (prepared(svm.LinearSVC(), words=steps.TargetEncoder()), DATA),
    "threshold": (
        model_selection.FixedThresholdClassifier(prepared(LogisticRegression()), threshold=0.8),
        DATA,
    ),
    "threshold on a margin": (
        model_selection.FixedThresholdClassifier(
            FrozenEstimator(LogisticRegression().fit(NUMBERS, YES)),
            threshold=0.7,
            pos_label=0,
            response_method="decision_function",
        ),
        NUMBERS,
    ),
    "search": (model_selection.GridSearchCV(LogisticRegression(), {"C": [1]}, cv=2), NUMBERS),
}


@pytest.mark.parametrize("kind", CLASSIFIERS)
@pytest.mark.parametrize(("desired", "as_file"), [(1, False), (0, True)])
def test_a_scikit_learn_classifier(kind, desired, as_file):
    model, table = CLASSIFIERS[kind]
    model.fit(table, YES)
    given = open_model(dump_estimator(model), "model.skops") if as_file else model

    def says_yes(rows):
        if kind in ("tree", "whole votes"):  # A tie is a no, whichever label is desired.
            return model.predict_proba(rows)[:, desired] > 0.5
        return model.predict(rows) == desired

    check(fit(given, table, desired, freeze_blanks=True), table, says_yes)


@pytest.mark.parametrize("kind", ["logistic", "network", "forest", "boosting", "histograms"])
def test_the_likeliest_of_three_labels(kind):
    model, table = CLASSIFIERS[kind]
    model.fit(table, GRADES)
    explainer = fit(model, table, ceils.Likeliest(1), freeze_blanks=True)
    check(explainer, table, lambda rows: model.predict(rows) == 1)


@pytest.mark.parametrize(
    "model",
    [
        linear_model.Ridge(),
        neural_network.MLPRegressor(**NETWORK),
        ensemble.RandomForestRegressor(**SMALL),
        ensemble.GradientBoostingRegressor(**SMALL, learning_rate=0.6),
        ensemble.HistGradientBoostingRegressor("poisson", max_iter=4, learning_rate=0.6),
        CatBoostRegressor(4, 0.6, 3, **QUIET),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_regressor_with_a_band(model):
    model.fit(NUMBERS.to_numpy(), POINTS + 5)
    explainer = fit(model, NUMBERS, ceils.Between(6.5, 7))
    check(explainer, NUMBERS, lambda rows: abs(model.predict(rows.to_numpy()) - 6.75) <= 0.25)


@pytest.mark.parametrize("blanks", ["Min", "Max"])
def test_catboost(blanks):
    table = GAPS.drop(columns="job")
    model = CatBoostClassifier(5, 0.6, 3, nan_mode=blanks, **QUIET).fit(table, YES)
    check(fit(model, table, freeze_blanks=True), table, lambda rows: model.predict(rows) == 1)


@pytest.mark.parametrize(("engine", "desired"), [("patsy", 0), ("formulaic", 1)])
def test_a_statsmodels_formula(engine, desired, monkeypatch):
    monkeypatch.setattr(statsmodels.formula.options, "formula_engine", engine)
    model = smf.logit("yes ~ rate + job + Q('pay') + C(kids)", DATA.assign(yes=YES)).fit(disp=0)
    check(fit(model, DATA, desired), DATA, lambda rows: (model.predict(rows) > 0.5) == desired)


@pytest.mark.parametrize("kind", ["OLS", "Probit", "GLM"])
def test_a_statsmodels_matrix(kind):
    options = {"family": sm.families.Binomial()} if kind == "GLM" else {}
    model = getattr(sm, kind)(YES, NUMBERS.assign(const=1), **options).fit()
    explainer = fit(model, NUMBERS, ceils.AtLeast(0.7))
    check(explainer, NUMBERS, lambda rows: model.predict(rows.assign(const=1)) >= 0.7)


@pytest.mark.parametrize(("width", "ending"), [(1, "sigmoid"), (2, "softmax"), (3, "softmax")])
def test_keras(width, ending):
    from keras import Input, Model, Sequential, layers, utils

    def says_yes(rows):
        chances = np.asarray(model(rows.to_numpy(dtype=float)))
        return chances[:, 0] > 0.5 if width == 1 else chances.argmax(axis=1) == 1

    utils.set_random_seed(0)
    stack = [layers.Dense(4, "relu"), layers.Dropout(0.5), layers.Dense(width, ending)]
    model = Sequential([Input((3,)), *stack])
    # Centre each output, so that every label wins somewhere.
    hidden = np.asarray(stack[0](NUMBERS.to_numpy(dtype=float)))
    stack[2].bias.assign(-hidden.mean(axis=0) @ stack[2].kernel.numpy())
    check(fit(model, NUMBERS, ceils.Likeliest(1)), NUMBERS, says_yes)

    start = Input((3,))
    squared = Model(start, stack[2](stack[0](start) ** 2))
    with pytest.raises(ceils.InputError, match="because of its Power"):
        fit(squared, NUMBERS, ceils.Likeliest(1)).explain(NUMBERS, engine="exact")


def test_a_level_that_the_encoder_refuses_is_no_way_out():
    known = DATA["job"] != "nurse"
    model = prepared(LogisticRegression()).fit(DATA[known], YES[known])
    columns = {"job": ceils.Column(order=DOMAINS["job"])}
    with pytest.warns(UserWarning, match="No plan will make 'job' 'nurse'"):
        explainer = fit(model, DATA[known], columns=columns)
    result = explainer.explain(DATA[known & (YES == 0)].head(5), engine="exact")
    assert result.exhaustive.all()
    assert "found" in set(result.status)


class Sterner(LogisticRegression):
    """A subclass may predict otherwise for rows unlike any in the data."""


def after(step):
    return make_pipeline(step, LogisticRegression())


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (after(steps.PolynomialFeatures()), "its PolynomialFeatures"),
        (after(steps.FunctionTransformer(np.log1p)), "its FunctionTransformer"),
        (after(steps.MinMaxScaler(clip=True)), "its MinMaxScaler"),
        (svm.SVC(), "its SVC"),
        (Sterner(), "its Sterner"),
        (neural_network.MLPClassifier(**NETWORK, activation="tanh"), "its tanh activation"),
        (ensemble.GradientBoostingClassifier(**SMALL, init=Sterner()), "its Sterner"),
        (CatBoostClassifier(2, cat_features=["kids"], **QUIET), "its CatBoost categories"),
        ("pay * kids", "its term 'pay:kids'"),
        ("pay + I(rate ** 2)", r"its term 'I\(rate"),
    ],
)
def test_a_black_box_is_refused_by_name(model, cause):
    if isinstance(model, str):
        model = smf.logit(f"yes ~ rate + kids + {model}", NUMBERS.assign(yes=YES)).fit(disp=0)
    else:
        model.fit(NUMBERS, YES)
    with pytest.raises(ceils.InputError, match=f"this decision model, because of {cause}"):
        fit(model, NUMBERS).explain(NUMBERS, engine="exact")


@pytest.mark.parametrize("mistake", ["link", "curve", "source", "fitted again"])
def test_a_wrong_form_is_never_used(mistake, monkeypatch):
    step = {"curve": steps.PowerTransformer(), "source": steps.Normalizer()}.get(mistake)
    model = after(step).fit(NUMBERS, YES)
    explainer = fit(model, NUMBERS)
    if mistake == "link":
        monkeypatch.setattr(sklearn_form, "expit", lambda x: 1 / (1 + np.exp(-1.001 * x)))
    elif mistake == "fitted again":
        explainer.explain(NUMBERS.head(1), engine="exact")
        model.fit(NUMBERS[:100], YES[:100])
    else:
        columns = [sklearn_steps.Lineage(k, is_line=mistake == "curve") for k in range(3)]
        monkeypatch.setattr(sklearn_form, "traced", lambda *_: columns)
    with pytest.raises(ceils.InputError, match="a mismatch between its scores"):
        explainer.explain(NUMBERS, engine="exact")

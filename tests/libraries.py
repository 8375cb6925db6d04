"""One simulated table, and a model of it from each library, with that library's own answers.

Each model is trained on the columns in another order than the table's, under awkward names.
"""

import functools
import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import ceils_core as ceils
from tests.model_files import as_skops, to_onnx

PAY, DEBT, JOB, YEARS = "net pay", "Schuld €", "2nd job", "years"
SHUFFLED = [YEARS, JOB, PAY, DEBT]
GRAPH = nx.DiGraph([(PAY, DEBT), (JOB, "grade"), (YEARS, "grade")])
LABELS = {2: ["bad", "good"], 3: ["bad", "fair", "good"]}


@functools.cache
def table(count):
    random, size = np.random.default_rng(count), 600
    pay, job = random.integers(10, 60, size), random.choice(["none", "shop", "sea crew"], size)
    debt, years = (pay / 2 + random.normal(0, 8, size)).round(), random.integers(0, 20, size)
    merit = pay / 8 - debt / 8 + years / 6 + (job == "shop") + random.logistic(0, 0.4, size)
    data = pd.DataFrame({PAY: pay, DEBT: debt, JOB: job, YEARS: years.astype(float)})
    data.loc[::9, YEARS] = np.nan
    return data.assign(grade=pd.qcut(merit, count, labels=LABELS[count]).astype(str))


@dataclass
class Made:
    """`chances` and `decide` are the library's, for rows of the table. Labels are sorted."""

    model: Any
    chances: Callable
    decide: Callable | None = None
    takes_blanks: bool = True
    precision: float = 1e-9

    def decisions(self, rows, count):
        codes = self.decide(rows) if self.decide else self.chances(rows).argmax(axis=1)
        return [x if isinstance(x, str) else LABELS[count][int(x)] for x in np.ravel(codes)]


def inputs(rows):
    return rows[SHUFFLED]


def with_category(rows):
    return inputs(rows).astype({JOB: pd.CategoricalDtype(["shop", "none", "sea crew"])})


def one_hot(rows):
    return pd.get_dummies(with_category(rows), dtype=float)


def codes(data):
    return data["grade"].astype("category").cat.codes


def both(chances):
    chances = np.asarray(chances).reshape(len(chances), -1)
    return np.hstack([1 - chances, chances]) if chances.shape[1] == 1 else chances


def estimator(model, data, prepare=inputs, outcome=None, **options):
    model.fit(prepare(data), data["grade"] if outcome is None else outcome)
    return Made(
        model,
        lambda rows: model.predict_proba(prepare(rows)),
        lambda rows: model.predict(prepare(rows)),
        **options,
    )


def from_file(made, content):
    made.model = ceils.read_model(io.BytesIO(content))
    return made


def logistic():
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    columns = make_column_transformer((OneHotEncoder(), [JOB]), (numbers, [YEARS, PAY, DEBT]))
    return make_pipeline(columns, LogisticRegression())


def passthrough(data):
    trees = HistGradientBoostingClassifier(max_iter=15)
    return estimator(Pipeline([("none", "passthrough"), ("trees", trees)]), data, one_hot)


def fixed_threshold(data, **options):
    return estimator(FixedThresholdClassifier(logistic(), **options), data)


def skops_file(made):
    return from_file(made, as_skops(made.model))


def onnx_file(data):
    made = estimator(logistic(), data, precision=1e-5)
    sample = inputs(data).astype(dict.fromkeys([YEARS, PAY, DEBT], np.float32) | {JOB: object})
    return from_file(made, to_onnx(made.model, sample[:1]).SerializeToString())


def lightgbm_classifier(data, prepare=with_category, **options):
    from lightgbm import LGBMClassifier

    model = LGBMClassifier(n_estimators=15, num_leaves=8, verbose=-1, n_jobs=1, **options)
    return estimator(model, data, prepare)


def lightgbm_booster(data):
    booster = lightgbm_classifier(data).model.booster_
    return Made(booster, lambda rows: both(booster.predict(with_category(rows))))


def lightgbm_file(data, prepare=with_category):
    made = lightgbm_classifier(data, prepare)
    return from_file(made, made.model.booster_.model_to_string().encode())


def xgboost_classifier(data):
    from xgboost import XGBClassifier

    model = XGBClassifier(n_estimators=15, max_depth=3, enable_categorical=True, n_jobs=1)
    return estimator(model, data, with_category, codes(data), precision=1e-6)


def xgboost_booster(data):
    made = xgboost_classifier(data)
    made.model = made.model.get_booster()
    return made


def xgboost_linear(data):
    from xgboost import XGBClassifier

    model = XGBClassifier(booster="gblinear", n_jobs=1)
    return estimator(model, data, one_hot, codes(data), precision=1e-6)


def xgboost_file(data):
    made = xgboost_booster(data)
    return from_file(made, bytes(made.model.save_raw("json")))


def catboost(data, threshold=None):
    from catboost import CatBoostClassifier

    options = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    made = estimator(CatBoostClassifier(30, 0.3, 3, cat_features=[JOB], **options), data)
    if threshold:
        made.model.set_probability_threshold(threshold)
    return made


def statsmodels_matrix(data):
    import statsmodels.api as sm

    def design(rows):
        return sm.add_constant(one_hot(rows).drop(columns=f"{JOB}_shop"), has_constant="add")

    kind = sm.Logit if data["grade"].nunique() == 2 else sm.MNLogit
    results = kind(codes(data), design(data), missing="drop").fit(disp=0)
    return Made(results, lambda rows: both(results.predict(design(rows))), takes_blanks=False)


TERMS = f"{YEARS} + C(Q('{JOB}')) + I(Q('{PAY}') ** 2) + Q('{DEBT}')"


def statsmodels_formula(data):
    import statsmodels.formula.api as smf

    kind = smf.logit if data["grade"].nunique() == 2 else smf.mnlogit
    results = kind(f"code ~ {TERMS}", data.assign(code=codes(data))).fit(disp=0)
    return Made(results, lambda rows: both(results.predict(rows)), takes_blanks=False)


def statsmodels_text_outcome(data):
    """It predicts the chance of the first label, where every other library gives the second's."""
    import statsmodels.api as sm

    results = sm.GLM.from_formula(f"grade ~ {TERMS}", data, family=sm.families.Binomial()).fit()
    return Made(results, lambda rows: both(1 - results.predict(rows)), takes_blanks=False)


def statsmodels_ordered(data):
    from statsmodels.miscmodels.ordinal_model import OrderedModel

    def design(rows):
        return one_hot(rows).drop(columns=f"{JOB}_shop")

    data = data.dropna()
    grades = data["grade"].astype(pd.CategoricalDtype(ordered=True))
    results = OrderedModel(grades, design(data), distr="logit").fit(method="bfgs", disp=0)
    return Made(results, lambda rows: both(results.predict(design(rows))), takes_blanks=False)


def keras_named_inputs(data):
    import keras

    names = ["years", "2nd_job_shop", "net_pay", "Schuld"]
    columns, data = [YEARS, f"{JOB}_shop", PAY, DEBT], data.dropna()
    line = LogisticRegression(max_iter=1000).fit(one_hot(data)[columns].to_numpy(), codes(data))
    tensors = [keras.Input((1,), name=name) for name in names]
    last = keras.layers.Dense(len(line.coef_), "sigmoid" if len(line.coef_) == 1 else "softmax")
    model = keras.Model(tensors, last(keras.layers.Concatenate()(tensors)))
    last.set_weights([line.coef_.T, line.intercept_])

    def chances(rows):
        return both(model([one_hot(rows)[[name]].to_numpy() for name in columns]))

    return Made(model, chances, takes_blanks=False, precision=1e-6)


def function(data):
    made = estimator(logistic(), data)
    made.model = made.chances
    return made


MAKERS = {
    "pipeline": lambda data: estimator(logistic(), data),
    "passthrough": passthrough,
    "calibrated": lambda data: estimator(CalibratedClassifierCV(logistic(), cv=2), data),
    "skops": lambda data: skops_file(estimator(logistic(), data)),
    "onnx": onnx_file,
    "lightgbm": lightgbm_classifier,
    "lightgbm booster": lightgbm_booster,
    "lightgbm linear trees": lambda data: lightgbm_classifier(data, linear_tree=True),
    "lightgbm file": lightgbm_file,
    "lightgbm file, one-hot": lambda data: lightgbm_file(data, one_hot),
    "xgboost": xgboost_classifier,
    "xgboost booster": xgboost_booster,
    "xgboost linear": xgboost_linear,
    "xgboost file": xgboost_file,
    "catboost": catboost,
    "statsmodels": statsmodels_matrix,
    "statsmodels formula": statsmodels_formula,
    "statsmodels ordered": statsmodels_ordered,
    "keras": keras_named_inputs,
    "function": function,
}
FOR_TWO_LABELS = {
    "fixed threshold": lambda data: fixed_threshold(data, threshold=0.8),
    "threshold on the other label": lambda x: fixed_threshold(x, threshold=0.3, pos_label="bad"),
    "tuned threshold": lambda data: estimator(
        TunedThresholdClassifierCV(logistic(), thresholds=[0.7, 0.8], cv=2), data
    ),
    "skops threshold": lambda data: skops_file(fixed_threshold(data, threshold=0.8)),
    "catboost threshold": lambda data: catboost(data, threshold=0.8),
    "statsmodels text outcome": statsmodels_text_outcome,
}
CASES = [(name, count) for name in MAKERS for count in LABELS] + [(x, 2) for x in FOR_TWO_LABELS]


@functools.cache
def made(name, count=2):
    return (MAKERS | FOR_TWO_LABELS)[name](table(count))


@functools.cache
def explainer(name, count=2):
    return ceils.fit(
        table(count),
        GRAPH,
        target="grade",
        desired="good" if count == 2 else ceils.Likeliest("fair"),
        model=made(name, count).model,
        mechanisms={DEBT: "linear"},
        freeze_blanks=made(name, count).takes_blanks,
    )

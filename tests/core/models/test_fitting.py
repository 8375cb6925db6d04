from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import ceils_core as ceils
from ceils_core.analysis.diagnostics import MechanismSample, decision_quality
from ceils_core.project.edits.graph_edits import add_edge
from ceils_core.project.project import Project
from ceils_core.project.table import Table
from ceils_core.samples.catalogue import load_sample
from ceils_core.samples.simulated import loans_approval
from tests.helpers import fitted_sample, graph_of, one


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    x, noise = random.uniform(-2, 2, 1500), random.normal(0, 0.1, (3, 1500))
    table = pd.DataFrame({"x": x, "line": 3 * x + noise[0], "curve": x**2 + noise[1]})
    table["job"] = random.choice(["clerk", "cook", "nurse"], 1500)
    table["points"] = 10 + x + 2 * (table["job"] == "nurse") + noise[2]
    table["label"] = np.where(table["points"] > 11, "yes", "no")
    return table.assign(
        grade=pd.cut(table["points"], [0, 10, 12, 20], labels=list("CBA")).astype(str)
    )


def fit(data, target="label", desired="yes", features=("x", "job"), **options):
    return ceils.fit(data, graph_of(features), target=target, desired=desired, **options)


def test_a_network_is_kept_for_a_curve_and_dropped_for_a_line(data):
    edges = (("x", "line"), ("x", "curve"))
    project = Project("", Table(data), "label", "yes", ("x", "line", "curve"), edges=edges)
    fitted = project.fit()
    line, curve = (fitted.causal.mechanisms[name] for name in ("line", "curve"))
    assert (line.kind, curve.kind) == ("linear", "neural")
    assert "did not beat the linear" in line.note
    assert line.quality.rows == 300
    slope, intercept = np.polyfit(data["x"], data["line"], 1)
    assert line.predict(np.array([[1.5]])) == pytest.approx(1.5 * slope + intercept)

    sample = MechanismSample.draw(fitted, "curve")
    grid, means = sample.response(0)
    assert np.abs(means - grid**2).mean() < 0.05
    assert sample.residuals()[1].std() == pytest.approx(0.1, abs=0.02)


def test_the_network_recovers_the_simulated_banks_probabilities():
    project, explainer, _ = fitted_sample("loans")
    assert (explainer.score(project.data) - loans_approval(project.data)).abs().mean() < 0.05


def test_the_seed_decides_the_fit(data):
    first, again, other = (fit(data, seed=seed).score(data) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("model", ["neural", "logistic", "trees"])
@pytest.mark.parametrize(
    ("target", "desired"),
    [("label", "yes"), ("grade", "A"), ("points", ceils.AtLeast(12)), ("points", ceils.AtMost(9))],
)
def test_plans_of_each_trained_model_work_in_truth(data, model, target, desired):
    explainer = fit(data, target, desired, model=model)
    after = explainer.explain(one(x=0.0, job="cook")).counterfactual.iloc[0]
    boundary = getattr(desired, "bound", 11 if target == "label" else 12)
    assert 10 + after["x"] + 2 * (after["job"] == "nurse") == pytest.approx(boundary, abs=0.2)


def test_held_out_quality_of_a_model_with_nothing_to_learn(data):
    noise = data.assign(label=np.where(np.arange(len(data)) % 10 < 8, "yes", "no"))
    project = Project("", Table(noise), "label", "yes", ("x",), model="logistic")
    fitted = project.fit()
    quality = decision_quality(fitted, noise, project.explainer(fitted).score(noise).to_numpy())
    assert (quality.rows, quality.accuracy, quality.majority) == (300, 0.8, 0.8)
    assert not quality.beats_guessing


def test_a_pipeline_gets_the_columns_it_needs_unchanged(data):
    data = data.assign(extra=data["curve"].mask(data.index % 3 == 0))
    inputs = ["extra", "job", "x"]
    encoder = make_column_transformer((OneHotEncoder(), ["job"]), remainder="passthrough")
    model = make_pipeline(encoder, HistGradientBoostingClassifier(max_iter=15))
    model.fit(data[inputs], data["label"])
    rows = data[model.predict(data[inputs]) == "no"].head(12)
    result = fit(data, model=model).explain(rows)
    assert (result.status == "found").all()
    after = result.counterfactual.assign(extra=rows["extra"])[inputs]
    np.testing.assert_allclose(result.score_after, model.predict_proba(after)[:, 1])
    assert (model.predict(after) == "yes").all()


def test_a_function_may_read_columns_outside_the_graph(data):
    explainer = fit(data, "points", ceils.AtLeast(1), ["x"], model=lambda t: t["x"] + t["curve"])
    assert explainer.explain(one(x=0.0, curve=0.25)).action["x"].item() == 0.75
    with pytest.raises(ceils.InputError, match="no column named 'curve'"):
        explainer.score(one(x=0.0))


def test_estimators_fitted_on_arrays(data):
    values = data[["x"]].to_numpy()
    logistic, linear = LogisticRegression().fit(values, data["label"]), LinearRegression()
    scores = fit(data, desired="no", features=["x"], model=logistic).score(data)
    np.testing.assert_allclose(scores, logistic.predict_proba(values)[:, 0])
    scores = fit(data, "points", ceils.AtLeast(0), ["x"], model=linear.fit(values, data["points"]))
    np.testing.assert_allclose(scores.score(data), linear.predict(values))


@pytest.mark.parametrize(("desired", "start", "end"), [("yes", 0.0, 0.501), ("no", 1.0, 0.499)])
def test_a_keras_model(data, desired, start, end):
    import keras

    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, activation="sigmoid")])
    model.set_weights([np.array([[2.0]]), np.array([-1.0])])
    result = fit(data, desired=desired, features=["x"], model=model).explain(one(x=start))
    assert result.counterfactual["x"].item() == end


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "absent"}, "outcome 'absent' is not one of"),
        ({"desired": "maybe"}, "'maybe' is not one of the labels of 'label': 'no', 'yes'"),
        ({"desired": ceils.AtLeast(1)}, "'label' can't be read as numbers"),
        ({"target": "points", "desired": 3}, "too many for labels"),
        ({"threshold": 1}, "between 0 and 1"),
        ({"model": "forest"}, "model must be one of"),
        ({"model": 3}, "got int"),
        ({"model": LogisticRegression()}, "Fit it first"),
        ({"model": lambda t: t["x"] * 10}, "not probabilities"),
        ({"model": lambda t: [0.5]}, "one number a row"),
        ({"model": lambda t: t["absent"]}, "KeyError: 'absent'"),
        ({"desired": pd.NA}, "<NA> is not one of"),
        ({"columns": ["x"]}, "columns must map"),
        (
            {"desired": ceils.AtLeast(0.8), "model": LogisticRegression().fit(np.eye(2), [0, 1])},
            "predicts one of two labels",
        ),
        ({"mechanisms": {"x": "cubic"}}, "mechanism for 'x'"),
        ({"mechanisms": {"x": len}}, "'x' has an equation but no parents"),
        ({"columns": {"absent": ceils.Column()}}, "'absent' is not one of"),
    ],
)
def test_bad_settings_are_refused_by_name(data, options, message):
    with pytest.raises(ceils.InputError, match=message):
        fit(data, **options)


def test_too_little_to_learn_from(data):
    with pytest.raises(ceils.InputError, match=r"at least 20 rows .* there are 12"):
        fit(data.head(12))
    with pytest.raises(ceils.InputError, match="nothing to learn"):
        fit(data.assign(label="yes"))


def test_only_what_depends_on_a_change_is_fitted_again():
    project, cache = load_sample("german"), {}
    before = project.fit(cache)
    after = replace(add_edge(project, "age", "duration"), threshold=0.6).fit(cache)
    assert after.model is before.model
    assert after.causal.mechanisms["amount"] is before.causal.mechanisms["amount"]
    assert [p.name for p in after.causal.mechanisms["duration"].parents] == ["age", "amount"]
    ruled = project.with_rule("amount", ceils.Rule("immutable"))
    assert ruled.fit_key == project.fit_key
    assert ruled.plan_key != project.plan_key

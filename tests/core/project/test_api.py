"""What `fit` takes from a table, and what it says that it leaves out."""

import warnings
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import ceils_core as ceils
from tests.helpers import graph_of, known, one

SIZES = ["s", "m", "l", "xl"]


def test_a_column_with_no_node_is_named_in_a_warning():
    data = pd.DataFrame({"a": range(30), "b": range(30), "c": range(30), "y": range(30)})
    options = {"target": "y", "desired": ceils.AtLeast(9), "mechanisms": {"b": "linear"}}
    with pytest.warns(UserWarning, match="The graph has no node for 'c', so") as caught:
        ceils.fit(data, nx.DiGraph([("a", "b")]), model="logistic", **options)
    assert caught[0].filename == __file__
    with warnings.catch_warnings(action="error"):
        ceils.fit(data, graph_of("abc", ["ab"]), model="logistic", **options)
        ceils.fit(data, nx.DiGraph([("a", "b")]), model=lambda t: t.a + t.c, **options)


@pytest.mark.parametrize("declared_by", ["column", "dtype"])
@pytest.mark.parametrize("wanted", ["s", "xl"])
def test_a_declared_level_is_offered_though_no_row_has_it(declared_by, wanted):
    cells, columns = ["m", "l", "m"], {"size": ceils.Column(order=SIZES)}
    if declared_by == "dtype":
        cells, columns = pd.Categorical(cells, SIZES, ordered=True), {}
    explainer = known({"size": cells}, lambda t: (t["size"] == wanted) * 1, 1, columns=columns)
    assert explainer.explain(explainer.data).counterfactual["size"].tolist() == [wanted] * 3


def test_a_declared_level_that_the_model_fails_on_is_left_out_with_a_warning():
    data = pd.DataFrame({"size": ["s", "l"] * 5})
    model = make_pipeline(OneHotEncoder(), LinearRegression()).fit(data, [0, 10] * 5)
    with pytest.warns(UserWarning, match="No plan will make 'size' 'm', 'xl'"):
        explainer = known(data, model, 5, columns={"size": ceils.Column(order=SIZES)})
    assert explainer.explain(one(size="s")).counterfactual["size"].item() == "l"


@pytest.mark.parametrize("names", [[0, 1, 2], ["age", "sex", "income"], [2.5, "", True]])
def test_every_answer_is_the_same_under_any_names(names, tmp_path):
    def answers(first, second, third):
        random = np.random.default_rng(0)
        data = pd.DataFrame({first: random.integers(0, 9, 60), second: random.integers(0, 2, 60)})
        data[third] = data[first] + random.integers(0, 3, 60)
        explainer = known(
            data,
            lambda t: t[second] - t[third],
            -2,
            [(first, third)],
            mechanisms={third: "linear"},
        )
        rules, row = {third: "non_actionable"}, data[data[third] > 6].head(1)
        result = explainer.explain(data, rules)
        way = explainer.way_out(row, rules | {first: "increase_only"})
        explainer.explain_to(tmp_path / "plans.parquet", data, rules)
        tables = [
            result.action,
            explainer.alternatives(row, rules).action,
            way.plan.action,
            explainer.simulate(row, way.plan.action),
            explainer.robustness(data, result.action, rules).holds,
            explainer.ex_post(data, result.counterfactual, rules).cost,
            ceils.compare(explainer, {"ours": result}),
            ceils.fairness(result, data[second]).groups["cost"],
            pd.read_parquet(tmp_path / "plans.parquet")["cost"],
        ]
        assert list(way.changes) == [first]
        return [pd.DataFrame(table).set_axis(range(len(table))).T.to_numpy() for table in tables]

    for ours, theirs in zip(answers(*names), answers("a", "b", "c"), strict=True):
        pd.testing.assert_frame_equal(pd.DataFrame(ours), pd.DataFrame(theirs))


def test_a_stored_fit_whose_range_left_out_a_declared_level_gains_it(tmp_path):
    data = pd.DataFrame({"size": SIZES[:3] * 20, "points": [0, 1, 2] * 20})
    explainer = ceils.fit(
        data,
        graph_of(["size"]),
        target="points",
        desired=ceils.AtLeast(2.5),
        model="logistic",
        columns={"size": ceils.Column(order=SIZES)},
    )
    causal = explainer._fit.causal
    narrow = replace(causal, features=(replace(causal.features[0], high=2.0),))
    ceils.save(explainer._project.explainer(replace(explainer._fit, causal=narrow)), tmp_path / "a")
    assert ceils.load(tmp_path / "a").explain(one(size="s")).counterfactual["size"].item() == "xl"

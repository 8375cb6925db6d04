"""Faults that users of other recourse tools report. The dashboard's are in test_pages.py."""

import csv
import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.project.edits.graph_edits import adopt_graph
from ceils_core.project.guess import new_project
from ceils_core.project.presentation import picture_of
from ceils_core.project.table import Table
from ceils_core.table.io.write import to_csv
from tests.helpers import AWKWARD_NAMES, awkward_table, fitted_sample, graph_of, known, one, upload

RANGE = np.arange(101)


@pytest.fixture(scope="module")
def people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"income": random.integers(10, 90, 400), "age": random.integers(20, 70, 400)}
    )
    table["owns"] = table["income"] + random.normal(0, 15, 400) > 55
    table["town"] = random.choice(["east", "north", "west"], 400)
    points = table["income"] - table["age"] + 25 * table["owns"] + 15 * (table["town"] == "west")
    return table.assign(y=np.where(points + random.normal(0, 5, 400) > 25, "good", "bad"))


def fit(data, features=("income", "age"), edges=(), desired="good", **options):
    return ceils.fit(data, graph_of(features, edges), target="y", desired=desired, **options)


def test_rounding_does_not_undo_the_flip():
    result = known({"x": RANGE}, lambda t: t["x"], 10.4).explain(one(x=8))
    assert result.counterfactual["x"].item() == result.score_after.item() == 11
    assert pd.read_csv(io.StringIO(to_csv(result.to_frame())))["counterfactual:x"].item() == 11


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_each_row_in_a_batch_gets_its_own_goal(people, order):
    explainer = fit(people, ["income"], model=lambda t: t["income"] / 100)
    rows = pd.DataFrame({"income": [70, 30]}).iloc[order]
    assert explainer.explain(rows).status.to_dict() == {0: "already", 1: "found"}
    assert explainer.explain(rows, desired="bad").status.to_dict() == {0: "found", 1: "already"}
    flipped = explainer.explain(rows, desired=ceils.OPPOSITE)
    assert flipped.counterfactual["income"].to_dict() == {0: 50, 1: 51}
    assert flipped.score_before.to_dict() == {0: 0.7, 1: 0.3}


def test_a_frozen_feature_is_identical_to_the_last_bit():
    columns = {"parent": RANGE, "strong": RANGE * 0.7}
    edges, equations = [("parent", "strong")], {"strong": lambda t: t["parent"] * 0.7}
    explainer = known(
        columns, lambda t: t["parent"] + 9 * t["strong"], 400, edges, mechanisms=equations
    )
    result = explainer.explain(one(parent=5, strong=37.123456789), {"strong": "immutable"})
    assert result.counterfactual.iloc[0].tolist() == [66, 37.123456789]


def test_a_range_is_kept_and_a_backwards_one_refused():
    explainer = known({"x": RANGE}, lambda t: t["x"], 85)
    rules = {"x": Rule(minimum=30, maximum=40)}
    assert explainer.explain(one(x=80), rules).status.item() == "not_found"
    assert explainer.explain(one(x=80), rules, desired=ceils.AtMost(60)).action["x"].item() == -20
    assert (
        explainer.explain(one(x=80), rules, desired=ceils.AtMost(29)).status.item() == "not_found"
    )
    with pytest.raises(ceils.InputError, match="'x' has its minimum, 40, above its maximum, 30"):
        explainer.explain(one(x=80), {"x": Rule(minimum=40, maximum=30)})


def test_no_plan_lowers_age(people):
    explainer, rows = fit(people), people.head(200)
    assert (explainer.explain(rows, {"age": Rule(effort=0.3)}).action["age"] < 0).any()
    result = explainer.explain(rows, {"age": Rule("increase_only", effort=0.3)})
    assert (result.status == "found").sum() > 50
    assert not (result.counterfactual["age"] < rows["age"]).any()


@pytest.mark.parametrize(("weight", "rules"), [(0, {}), (1, {"a": "immutable"})])
def test_a_hopeless_row_ends_promptly_and_the_batch_goes_on(weight, rules):
    asked = []

    def model(table):
        asked.append(len(table))
        return weight * table["a"]

    explainer = known(dict.fromkeys("abc", RANGE), model, 50)
    asked.clear()
    result = explainer.explain(pd.DataFrame({"a": [1, 60], "b": 5, "c": 5}), rules)
    assert result.status.tolist() == ["not_found", "already" if weight else "not_found"]
    assert not result.exhaustive[0]
    assert sum(asked) < 2000


@pytest.mark.parametrize(("per_unit", "expected"), [(1, 6), (10, 5.1), (1000, 5.001)])
def test_a_step_shaped_model(per_unit, expected):
    data = pd.DataFrame({"x": np.arange(10 * per_unit + 1) / per_unit})
    data["y"] = np.where(data["x"] > 5, "good", "bad")
    tree = DecisionTreeClassifier(max_depth=1).fit(data[["x"]], data["y"])
    assert fit(data, ["x"], model=tree).explain(one(x=1)).counterfactual["x"].item() == expected


@pytest.mark.parametrize("cost", ["l1", "l1_mad", "l2", "l2_scaled", "l2_standard"])
def test_zero_spread_gives_finite_costs(people, cost):
    data = people.assign(gain=np.where(people.index < 32, people["income"] * 37, 0), fixed=7)
    data["y"] = np.where(data["gain"] > 0, "good", "bad")
    edges = [("fixed", "gain"), ("age", "fixed")]
    result = fit(data, edges=edges).explain(data.tail(5), cost=cost)
    assert (result.action["gain"] > 0).all()
    assert np.isfinite(result.cost).all()


def test_the_coding_of_a_category_does_not_matter(people):
    results = []
    for no, yes in [(0, 1), (0.0, 1.0), (False, True), ("no", "yes")]:
        data = people.assign(owns=people["owns"].map({False: no, True: yes}))
        result = fit(data, edges=[("income", "owns")]).explain(
            data.head(40), {"owns": Rule(effort=0.5)}
        )
        assert result.counterfactual["owns"].dtype == data["owns"].dtype
        assert {repr(label) for label in result.action["owns"].dropna()} == {repr(yes)}
        results.append(result.action.assign(owns=result.action["owns"].notna(), cost=result.cost))
    for other in results[1:]:
        pd.testing.assert_frame_equal(other, results[0])


@pytest.mark.parametrize(("good", "bad"), [("good", "bad"), ("Y", "N"), (1, 2)])
def test_labels_are_chosen_by_name(people, good, bad):
    data = people.assign(y=people["y"].map({"good": good, "bad": bad}))
    rich, poor = fit(data, desired=good).score(pd.DataFrame({"income": [89, 10], "age": 40}))
    assert rich > 0.9 > 0.1 > poor


@pytest.mark.parametrize("shift", [-1e6, 1e6])
def test_children_stay_in_their_domains(people, shift):
    data = people.assign(owns=people["owns"] * 1, cards=people["income"] // 20)
    explainer = fit(data, edges=[("income", "owns"), ("income", "cards")], model="logistic")
    after = explainer.simulate(data, pd.DataFrame({"income": shift}, index=data.index))
    assert set(after["owns"]) == {int(shift > 0)}
    assert set(after["cards"]) == {4 if shift > 0 else 0}


def test_a_categorical_child():
    _, explainer, denied = fitted_sample("adult")
    rows = denied[denied["education"] == "high school"].head(200)[explainer.features]
    actions = pd.DataFrame({"education": 0}, index=rows.index)
    pd.testing.assert_frame_equal(explainer.simulate(rows, actions), rows, check_exact=True)
    jobs = explainer.simulate(rows, actions + 5)["occupation"]
    assert (rows["occupation"] == "prof-specialty").mean() < 0.1
    assert (jobs == "prof-specialty").mean() > 0.5


@pytest.mark.parametrize("features", [["income", "age"], ["owns", "town"], ["income"], ["owns"]])
@pytest.mark.parametrize("linked", [False, True])
def test_empty_groups(people, features, linked):
    edges = [features] if linked and len(features) == 2 else []
    explainer = fit(people, features, edges)
    result = explainer.explain(people.head(30))
    assert set(result.status) == {"found", "already"}
    assert (explainer.score(result.counterfactual) > 0.5).all()
    frozen = explainer.explain(people.head(30), dict.fromkeys(features, "immutable"))
    assert set(frozen.status) == {"not_found", "already"}
    assert frozen.exhaustive.all()


def test_missing_values(people):
    clean = fit(people, model="logistic")
    unused = fit(people.assign(town=np.nan), model="logistic")
    assert unused.rows_left_out == 0
    assert unused.score(people).equals(clean.score(people))

    data = people.assign(income=people["income"].mask(people.index < 7))
    explainer = fit(data, ["income", "town"], model="logistic")
    assert explainer.rows_left_out == 7
    result = explainer.explain(
        pd.DataFrame({"income": [None, 20, 20], "town": ["east", "moon", "east"]})
    )
    assert result.status.tolist() == ["skipped", "skipped", "found"]
    assert result.reason[0] == "'income' is blank."
    assert "'town' is 'moon'" in result.reason[1]
    assert result.counterfactual.head(2).isna().all(axis=None)


def test_graph_and_table_disagree(people):
    assert fit(people, ["income ", "AGE"], model="logistic").features == ["income", "age"]
    for data, edges, message in [
        (people, [("income", "salary")], "node 'salary' is not one of the table's columns"),
        (people.assign(Age=1), [("AGE", "income")], "'AGE' could mean any of 'age', 'Age'"),
        (people, [("age", "AGE")], "'age' and 'AGE' both mean 'age'"),
        (people, [("age", "income"), ("income", "age")], "age → income → age"),
        (people, [("y", "income")], "outcome 'y' has an edge to 'income'"),
    ]:
        with pytest.raises(ceils.InputError, match=message):
            fit(data, [], edges)


def test_names_are_kept_as_typed():
    data = ceils.read_table(upload(awkward_table().to_csv(index=False)))
    dot = "digraph {" + " -> ".join(f'"{name}"' for name in AWKWARD_NAMES) + "}"
    project = adopt_graph(new_project("", Table(data)), ceils.read_graph(upload(dot)))
    assert list(project.features) == AWKWARD_NAMES
    explainer = fit(data, [], project.graph.edges, "*yes*", model="logistic")
    result = explainer.explain(data.head(9))
    assert list(result.action) == list(result.counterfactual) == AWKWARD_NAMES

    drawn = ElementTree.fromstring(picture_of(project, "svg"))
    assert set(AWKWARD_NAMES) <= {text.text for text in drawn.findall(".//{*}text")}
    header, *lines = csv.reader(io.StringIO(to_csv(result.to_frame().set_axis(data["=1+1"][:9]))))
    assert header[0] == "'=1+1"
    assert {f"action:{name}" for name in AWKWARD_NAMES} <= set(header)
    cells = {cell for line in lines for cell in line}
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith("=") for cell in cells)

"""Corrections to a table, flags on it, formulas and blanks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import ceils_core as ceils
from ceils_core.analysis.flags import column_flags, leak_flags
from ceils_core.models.examples import Examples
from ceils_core.models.trees import fit_trees
from ceils_core.project.edits import column_edits as edits
from ceils_core.project.guess import new_project
from ceils_core.table.formula import Formula
from tests.full_project import as_table, full_project, messy_table
from tests.helpers import graph_of

NUMBERS = [20, 31, 44, 31, 57, 62, 25, 39, 48, 50, 33, 41, 29, 66]


@pytest.mark.parametrize(
    ("cells", "kind", "recodes"),
    [
        (["A1", "A2", "A3"], "id", {}),
        ([7, 8, 9], "id", {}),
        (["x", "x", None], "constant", {}),
        (["2024-01-31", "2024-02-01", "2024-03-01"], "date", {}),
        (["31/01/2024 10:00", "1/2/24", "3 Mar 2024"], "date", {}),
        ([f"said that case {n} was fine" for n in range(150)], "text", {}),
        (
            ["Male", "male", "Male", "fe male", "Female", "Female"],
            "spelling",
            {"male": "Male", "fe male": "Female"},
        ),
        (["a", "b", "?", "b"], "missing", {"?": None}),
        ([*NUMBERS, "refused"], "missing", {"refused": None}),
        ([*NUMBERS, -9], "missing", {-9: None}),
        ([*NUMBERS, 999], "missing", {999: None}),
        ([*NUMBERS, 98, 99], None, None),
        ([-1, 0, 1, 0], None, None),
        ([-2, -1, 5, 9, 9], None, None),
        (["1.2.3", "a", "a"], None, None),
    ],
)
def test_flags(cells, kind, recodes):
    flags = [(flag.kind, flag.recodes) for flag in column_flags(pd.Series(cells, name="x"))]
    assert flags == [(kind, recodes)] * bool(kind)


def test_only_a_feature_that_gives_the_outcome_away_is_flagged():
    random = np.random.default_rng(0)
    level = random.normal(size=400)
    data = pd.DataFrame(
        {
            "paid": np.where(level > 0, random.uniform(1, 9, 400), 0),
            "letter": np.where(level > 0, "welcome", random.choice(["sorry", "again"], 400)),
            "strong": level + random.normal(0, 0.5, 400),
            "rare": random.integers(0, 100, 400).astype(str),
        }
    )
    flags = leak_flags(data, tuple(data), 1.0 * (level > 0))
    assert [flag.column for flag in flags] == ["paid", "letter"]


def test_corrections_give_the_plans_of_a_clean_table():
    messy, project = messy_table(), full_project(model="logistic", mechanisms={}, edges=())
    age = pd.to_numeric(messy["age"], errors="coerce")
    clean = messy.rename(columns={"inc": "income"}).assign(
        age=age.fillna(age.quantile(0.5, interpolation="lower")),
        job=messy["job"].str.lower(),
        points=np.where(messy["points"] >= 10, "10 or above", "below 10"),
    )
    plain = replace(project, table=as_table(clean), preparation=type(project.preparation)())
    ours, theirs = (
        x.explainer(x.fit()).explain(x.data.head(40)).to_frame() for x in (project, plain)
    )
    assert (ours["status"] == "found").any()
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False)
    assert replace(project, blanks="skip").fit().blanks == {"age": 6}


def test_a_new_name_changes_nothing_else():
    before = full_project(model="logistic")
    after = edits.rename(edits.rename(before, "income", "pay"), "age", " years ")
    assert after.mechanisms["dti"].right == "pay"
    assert (after.units, after.rules["pay"].effort) == ({"pay": "€"}, 2)
    assert after.data["years"].equals(before.data["age"])
    assert edits.rename(after, "pay", "").features[1] == "inc"
    for taken in ("debt", "age"):
        with pytest.raises(ceils.InputError, match=f"Another column is called '{taken}'"):
            edits.rename(after, "pay", taken)


def test_marking_a_value_as_missing_keeps_the_settings_that_still_fit():
    project = edits.recode(full_project(), "grade", {"mid": None})
    assert list(project.columns["grade"].order) == ["low", "high"]
    assert project.unconfirmed == ["grade"]
    assert list(edits.set_recodes(project, "grade", {}).columns["grade"].order)[-1] == "mid"
    with pytest.raises(ceils.InputError, match="blank throughout"):
        edits.recode(project, "grade", {"low": None, "high": None})


@pytest.mark.parametrize(("name", "value"), [("job", "temp"), ("job", "staff"), ("age", "30")])
def test_undoing_a_mark_never_loosens_a_rule(name, value):
    project = full_project().with_rule("age", ceils.Rule("increase_only", maximum=60, effort=3))
    marked = edits.set_recodes(project, name, {value: None})
    undone = edits.set_recodes(marked, name, project.preparation.recodes[name])
    assert undone.data.equals(project.data)
    assert undone.rules["age"] == project.rules["age"]
    assert "temp" not in undone.rules["job"].levels


def test_the_wanted_label_follows_a_merge_and_is_never_marked_away():
    table = pd.DataFrame({"x": [1, 5, 5, 2], "y": ["granted", "Granted", "granted", "refused"]})
    project = replace(new_project("", as_table(table)), desired="Granted")
    merged = edits.recode(project, "y", {"Granted": "granted"})
    assert merged.desired == "granted"
    with pytest.raises(ceils.InputError, match="'granted' is the wanted value"):
        edits.recode(merged, "y", {"granted": None})


def test_filling_keeps_a_formula_true_and_passes_over_an_empty_column():
    table = messy_table().assign(notes=np.nan)
    table.loc[0, "dti"] = table.loc[1, "debt"] = np.nan
    project = full_project(table=as_table(table))
    data = project.with_features([*project.features, "notes"]).data
    assert data["dti"].tolist() == (100 * data["debt"] / data["income"]).round(1).tolist()


def test_new_rows_take_the_tables_labels_whatever_type_their_file_gave_them():
    table = pd.DataFrame({"kids": ["0", "1", "3+", "1"], "job": list("ABAB"), "y": [0, 1, 1, 0]})
    new = as_table(pd.DataFrame({"kids": [1, 0, 7], "job": ["a", "B", None]})).frame
    rows = new_project("", as_table(table)).prepare(new)
    assert rows.fillna("").to_dict("list") == {"kids": ["1", "0", 7], "job": ["A", "B", ""]}


def test_a_cut_off_keeps_the_wanted_side():
    project = replace(new_project("", as_table(messy_table())), desired=ceils.AtMost(10))
    split = edits.set_cutoff(edits.set_cutoff(project, 10), 12.5)
    assert split.desired == "below 12.5"
    assert ((split.data["points"] == "below 12.5") == (project.data["points"] < 12.5)).all()
    assert edits.set_cutoff(split, None).desired == ceils.AtMost(12.5)
    with pytest.raises(ceils.InputError, match="on one side of 999"):
        edits.set_cutoff(project, 999)


@pytest.mark.parametrize("engine", ["native", "wachter"])
def test_a_declared_ratio_holds_exactly_in_every_plan(engine):
    project = full_project(model="logistic", threshold=0.95)
    result = project.explainer(project.fit()).explain(project.data.head(60), engine=engine)
    after = result.counterfactual[result.status == "found"]
    assert (result.knock_on["dti"].abs() > 0).sum() > 10
    assert after["dti"].tolist() == (100 * after["debt"] / after["income"]).round(1).tolist()
    assert after["dti"].min() >= project.data["dti"].min()


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        (Formula("ratio", "debt", "income"), r"is not debt ÷ income in 300 of 300 rows\. Row 0"),
        (Formula("sum", "debt", "job"), "'job' holds other values"),
        (Formula("sum", "debt", "debt"), "two other, different columns"),
    ],
)
def test_a_formula_that_the_table_contradicts_is_refused(formula, message):
    with pytest.raises(ceils.InputError, match=message):
        edits.set_formula(full_project(), "dti", formula)


def test_a_formula_can_only_follow_its_operands():
    project = full_project(model="logistic")
    with pytest.raises(ceils.InputError, match="can only follow"):
        project.with_rule("dti", ceils.Rule())
    with pytest.raises(ceils.InputError, match="its only causes"):
        replace(project, edges=(*project.edges, ("age", "dti"))).fit()


@pytest.fixture(scope="module")
def holed():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(0, 50, (500, 2)), columns=["a", "b"]).astype(float)
    data["c"] = data["a"] + random.integers(0, 10, 500)
    outcome = data.sum(axis=1) > 80
    data.loc[::10, "c"] = np.nan
    return data, outcome, graph_of(data, [("a", "c")])


def test_a_blank_that_the_model_accepts_freezes_that_feature(holed):
    data, outcome, graph = holed
    model = HistGradientBoostingClassifier(max_iter=20).fit(data, outcome)
    options = {"desired": True, "model": model, "mechanisms": {"c": "linear"}}
    rows = data[::10]
    assert (ceils.fit(data, graph, **options).explain(rows).status == "skipped").all()

    explainer = ceils.fit(data, graph, **options, freeze_blanks=True)
    result = explainer.explain(rows)
    found = result.status == "found"
    assert set(result.status) == {"found", "already"}
    assert result.counterfactual["c"].isna().all()
    assert not result.knock_on["c"].any()
    assert model.predict(result.counterfactual).all()
    assert explainer.simulate(rows, result.action).equals(result.counterfactual)
    assert ceils.compare(explainer, {"x": result}).at[("valid", "x", "cost"), "rows"] == found.sum()


def test_a_blank_that_the_model_refuses_is_still_skipped(holed):
    data, outcome, graph = holed
    model = LogisticRegression().fit(data.fillna(0), outcome)
    options = {"desired": True, "mechanisms": {"c": "linear"}, "freeze_blanks": True}
    result = ceils.fit(data, graph, model=model, **options).explain(data.head(2))
    assert (result.status[0], result.reason[0]) == ("skipped", "'c' is blank.")
    assert result.status[1] != "skipped"
    with pytest.raises(ceils.InputError, match="needs an outcome"):
        ceils.fit(data, graph, **options)


def test_trees_as_arrays_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(150, 3)).round(1)
    answers = 1.0 * (inputs[:, 0] * inputs[:, 1] > 0.1)
    settings = {"max_iter": 60, "max_depth": 4, "min_samples_leaf": 18}
    theirs = HistGradientBoostingClassifier(**settings).fit(inputs, answers)
    fresh = random.normal(size=(2000, 3)).round(2)
    ours = fit_trees(Examples(inputs, answers, 2), seed=0)
    assert ours(fresh) == pytest.approx(theirs.decision_function(fresh), abs=1e-12)

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.samples.catalogue import SAMPLES
from tests.helpers import fitted_sample, graph_of, known, one

RANGE = np.arange(101)
STD = RANGE.std(ddof=1)


def test_synthetic_2_raises_x1_and_never_acts_on_x2():
    project, explainer, denied = fitted_sample("synthetic")
    result = explainer.explain(denied.head(500), project.active_rules)
    found = result.status == "found"
    assert found.mean() > 0.9
    assert (result.action["X2"][found] == 0).all()
    assert (result.action["X1"][found] > 0).all()
    assert (result.knock_on["X2"][found] > 0).all()
    assert (explainer.score(result.counterfactual[found]) > 0.5).all()


def test_synthetic_2_matches_the_closed_form():
    project = fitted_sample("synthetic")[0]
    data, bound = project.data, 13.0004
    explainer = ceils.fit(
        data,
        project.graph,
        target="Y",
        desired=ceils.AtLeast(bound),
        model=lambda t: 3 * t["X2"] - t["X1"],
        mechanisms={"X2": lambda t: t["X1"] + 5},
    )
    needed = (bound - 3 * data["X2"] + data["X1"]) / 2
    inside = (data[["X1", "X2"]].add(needed, axis=0) < data[["X1", "X2"]].max() - 0.001).all(axis=1)
    rows = data[(needed > 0) & inside].head(500)
    excess = explainer.explain(rows, project.active_rules).action["X1"] - needed[rows.index]
    assert excess.between(0, 0.001).all()


@pytest.mark.parametrize(
    ("cost", "actions", "price"),
    [
        ("l1", [0, 20], 20 / STD),
        ("l1_mad", [0, 20], 20 / 25),
        ("l2", [8, 16], 8**2 + 16**2),
        ("l2_scaled", [8, 16], (8**2 + 16**2) / STD),
        ("l2_standard", [8, 16], (8**2 + 16**2) / STD**2),
    ],
)
def test_costs(cost, actions, price):
    explainer = known({"a": RANGE, "b": RANGE}, lambda t: t["a"] + 2 * t["b"], 40)
    result = explainer.explain(one(a=0, b=0), cost=cost)
    assert result.action.iloc[0].tolist() == actions
    assert result.cost.item() == pytest.approx(price)


def test_effort_margin_and_a_new_bound():
    explainer = known({"a": RANGE, "b": RANGE}, lambda t: t["a"] + 2 * t["b"], 40)
    row = one(a=0, b=0)
    hard = explainer.explain(row, {"b": Rule(effort=3), "a": Rule(effort=1.25)})
    assert hard.action.iloc[0].tolist() == [40, 0]
    assert hard.cost.item() == pytest.approx(50 / STD)
    assert explainer.explain(row, margin=10).score_after.item() == 50
    assert explainer.explain(one(a=0, b=9), desired=ceils.AtMost(4)).action["b"].item() == -7


def test_a_level_costs_its_effort_and_only_listed_ones_are_offered():
    columns = {"a": RANGE, "job": np.resize(["clerk", "cook", "pilot"], 101)}
    explainer = known(columns, lambda t: t["a"] + 50 * (t["job"] == "pilot"), 50)
    result = explainer.explain(one(a=0, job="cook"), {"job": Rule(effort=1.5)})
    assert (result.action["job"].item(), result.cost.item()) == ("pilot", 1.5)
    result = explainer.explain(one(a=0, job="cook"), {"job": Rule(levels=["clerk"])})
    assert result.action["a"].item() == 50
    assert result.action["job"].isna().all()


def test_many_features_go_to_their_bounds_unless_actions_are_capped():
    explainer = known({f"x{j}": RANGE for j in range(12)}, lambda t: t.sum(axis=1), 1190)
    row = one(**dict.fromkeys(explainer.features, 50))
    assert explainer.explain(row).action.sum(axis=1).item() == 590
    assert explainer.explain(row, max_actions=11).status.item() == "not_found"
    capped = explainer.explain(row, max_actions=3, desired=ceils.AtLeast(740), cost="l2")
    assert sorted(capped.action.iloc[0]) == [0] * 9 + [46, 47, 47]


def test_a_plan_never_owes_its_success_to_rounding():
    def shift_needed(model):
        equations = {"b": lambda t: t["a"] / 10}
        explainer = known({"a": RANGE, "b": RANGE}, model, 1, ["ab"], mechanisms=equations)
        return explainer.explain(one(a=0, b=0), {"b": "non_actionable"}).action["a"].item()

    assert shift_needed(lambda t: t["b"]) == 10
    # A model that looks whole numbers up can't be asked about fractions.
    assert shift_needed(lambda t: t["b"].map({n: n for n in RANGE})) == 6


def test_a_plan_says_when_it_relies_on_a_category_following():
    columns = {"a": RANGE, "owns": RANGE > 50}
    equations = {"owns": lambda t: t["a"] / 100}
    explainer = known(columns, lambda t: t["owns"], 1, [("a", "owns")], mechanisms=equations)
    result = explainer.explain(one(a=21, owns=False), {"owns": "non_actionable"})
    assert result.action["a"].item() == 40
    assert result.knock_on["owns"].item() is True
    assert "relies on 'owns' becoming True" in result.reason.item()


@pytest.mark.parametrize(
    ("proposed", "rules", "options", "status"),
    [
        ([10.2, 0], {}, {}, "found"),
        ([9.4, 0], {}, {}, "not_found"),
        ([10, 0], {"a": "decrease_only"}, {}, "not_found"),
        ([10, 0], {"a": "immutable"}, {}, "not_found"),
        ([10, 0], {"a": Rule(maximum=9)}, {}, "not_found"),
        ([101, 0], {}, {}, "not_found"),
        ([5, 5], {}, {"max_actions": 1}, "not_found"),
    ],
)
def test_the_gate_trusts_no_engine(proposed, rules, options, status):
    explainer = known({"a": RANGE, "b": RANGE}, lambda t: t["a"] + t["b"], 10)

    class Insistent(Engine):
        def propose(self, problem):
            return Proposal(np.array([proposed], dtype=float), success=True, exhaustive=True)

    result = explainer.explain(one(a=0, b=0), rules, engine=Insistent(), **options)
    assert result.exhaustive.item() == (status == "found")
    assert result.status.item() == status
    assert result.counterfactual["a"].fillna(-1).item() == (10 if status == "found" else -1)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_rows_plan_is_the_same_alone_and_in_any_batch(name):
    project, explainer, denied = fitted_sample(name)
    rows, rules = denied.head(60), project.active_rules
    batch = explainer.explain(rows, rules)
    assert (batch.status == "found").mean() > 0.85
    backwards = explainer.explain(rows[::-1], rules)
    pd.testing.assert_frame_equal(backwards.action[::-1], batch.action, check_exact=True)
    alone = pd.concat(explainer.explain(rows.iloc[[i]], rules).cost for i in range(8))
    pd.testing.assert_series_equal(alone, batch.cost.head(8), check_exact=True)


def test_repeated_index_labels_a_series_and_no_rows():
    explainer = known({"a": RANGE}, lambda t: t["a"], 10)
    rows = pd.DataFrame({"a": [3, 50, 7]}, index=["p", "p", "q"])
    result = explainer.explain(rows)
    assert list(result.to_frame()["action:a"].items()) == [("p", 7), ("p", 0), ("q", 3)]
    assert explainer.explain(rows.iloc[2]).action["a"].to_dict() == {"q": 3}
    assert explainer.explain(rows.head(0)).to_frame().empty


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_nullable_columns_give_the_same_plans_in_their_own_types(backend):
    project = fitted_sample("german")[0]
    plain = project.data.assign(age=project.data["age"].mask(project.data.index == 2))
    nullable = plain.convert_dtypes(dtype_backend=backend)
    options = {"target": "risk", "desired": "good", "threshold": 0.7, "model": "logistic"}
    expected, result = (
        ceils.fit(data, project.graph, **options).explain(data.head(9))
        for data in (plain, nullable)
    )
    pd.testing.assert_frame_equal(result.action, expected.action)
    assert result.counterfactual.dtypes.equals(result.factual.dtypes)


def test_money_stays_in_whole_cents_and_inside_its_range():
    money = np.random.default_rng(0).normal(50_000, 9000, 200).round(2)
    columns, equations = {"pay": money, "rent": money / 7}, {"rent": lambda t: t["pay"] * 9}
    explainer = known(columns, lambda t: t["pay"], 60_000, [("pay", "rent")], mechanisms=equations)
    after = explainer.explain(pd.DataFrame(columns)).counterfactual
    assert (after["pay"] == after["pay"].round(2)).all()
    assert after["rent"].max() == columns["rent"].max()


def test_progress_is_reported_chunk_by_chunk():
    shares = []
    explainer = known({"a": RANGE}, lambda t: t["a"], 10)
    explainer.explain(pd.DataFrame({"a": [0] * 4000}), progress=lambda x, _: shares.append(x))
    assert shares == [0.5, 1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": {"z": "immutable"}}, "'z' is not one of the features"),
        ({"rules": {"a": "frozen"}}, "rule for 'a' must be one of"),
        ({"rules": {"a": Rule(effort=0)}}, "'a', its effort must be above 0"),
        ({"rules": {"a": Rule(levels=[1])}}, "'a' lists levels, but it is a number"),
        ({"rules": {"a": Rule(bind_value=True)}}, "'a' sets bind_value"),
        ({"rules": {"a": Rule(freeze_ancestors=True)}}, "'a' sets freeze_ancestors"),
        ({"rules": {"job": "increase_only"}}, "'job' is increase_only, but its levels have no"),
        ({"rules": {"job": Rule(levels=["king"])}}, "'king' is not one of its levels"),
        ({"engine": "magic"}, "engine, if not a function, must be one of"),
        ({"space": "outer"}, "space must be one of"),
        ({"cost": "l3"}, "cost must be one of"),
        ({"margin": -1}, "can't be negative"),
        ({"margin": 0.5}, "outside 0 to 1"),
        ({"max_actions": 0}, "at least 1"),
        ({"desired": ceils.OPPOSITE}, "3 labels"),
        ({"desired": "B"}, "fit again"),
    ],
)
def test_bad_settings_are_refused_by_name(options, message):
    data = pd.DataFrame({"a": [1, 2, 3], "job": ["clerk", "cook", "pilot"], "y": list("ABC")})
    explainer = ceils.fit(data, graph_of(data), target="y", desired="A", model=lambda t: t["a"] / 9)
    with pytest.raises(ceils.InputError, match=message):
        explainer.explain(data, **options)

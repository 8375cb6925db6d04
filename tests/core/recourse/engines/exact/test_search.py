import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import LinearConstraint, milp

import ceils_core as ceils
from tests.helpers import graph_of, known

NAMES = list("abcde")
WEIGHTS = np.array([7, 11, 13, 17, 19])


@pytest.fixture(scope="module")
def data():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 60, (200, 5)), columns=NAMES)
    data.loc[:1] = [[0] * 5, [59] * 5]
    return data.assign(y=data @ WEIGHTS)


def points(data, desired, **options):
    graph = graph_of(NAMES, options.pop("edges", ()))
    return ceils.fit(data, graph, target="y", desired=desired, model="logistic", **options)


def test_a_narrow_band_costs_what_a_knapsack_program_gives(data):
    rows, spreads = data[data["y"] < 1800].head(3), data[NAMES].std().to_numpy()
    result = points(data, ceils.Between(1999.5, 2000.5)).explain(rows, engine="exact")
    for label, row in rows.iterrows():
        own, missing = row[NAMES].to_numpy(), 2000 - row["y"]
        least = milp(
            np.tile(1 / spreads, 2),
            constraints=LinearConstraint([np.append(WEIGHTS, -WEIGHTS)], missing, missing),
            bounds=(0, np.append(59 - own, own)),
            integrality=1,
        ).fun
        assert least * 0.999 <= result.lower_bound[label] <= least * (1 + 1e-9)
        assert result.cost[label] == pytest.approx(least, rel=1e-3)
    assert result.exhaustive.all()


def test_it_proves_what_the_search_can_only_fail_to_find(data):
    explainer, row = points(data, ceils.AtLeast(3000)), data.head(1)
    rules = dict.fromkeys(NAMES, ceils.Rule(max_increase=44))  # 44 * 67 is 2,948.
    searched, proved = (explainer.explain(row, rules, engine=x) for x in ("native", "exact"))
    assert (searched.exhaustive.item(), searched.lower_bound.item()) == (False, 0)
    assert (proved.exhaustive.item(), proved.lower_bound.item()) == (True, np.inf)
    assert proved.reason.item().startswith("It is proved that no action within the rules reaches")
    assert "lower_bound" in proved.to_frame()
    assert "lower_bound" not in searched.to_frame()


def test_trying_every_action_bounds_the_cost_too():
    explainer = known({"x": [0, 1, 2, 3], "z": [0, 0, 1, 1]}, lambda rows: rows["x"] * rows["z"], 3)
    result = explainer.explain(explainer.data, {"z": "immutable"})
    assert result.lower_bound.tolist() == [np.inf, np.inf, result.cost[2], 0]


def test_out_of_time_it_gives_the_native_plan_and_says_so(data):
    explainer, row = points(data, ceils.AtLeast(3000)), data.head(1)
    result = explainer.explain(row, engine="exact", seconds=1e-9)
    assert result.action.equals(explainer.explain(row).action)
    assert (result.exhaustive.item(), result.lower_bound.item()) == (False, 0)
    assert result.reason.item() == "The proof was not finished in 1e-09 s."


def test_two_processes_give_the_serial_result(data):
    explainer, rows = points(data, ceils.AtLeast(2500)), data.head(4)
    serial, spread = (explainer.explain(rows, engine="exact", jobs=x).to_frame() for x in (1, 2))
    pd.testing.assert_frame_equal(serial, spread)


def test_a_divisor_that_can_be_zero_leaves_the_row_undecided(data):
    explainer = points(data, ceils.AtLeast(3000))
    result = explainer.explain(data.head(1), engine="exact", constraints=["a / (b - 1) < 99"])
    assert (result.status.item(), result.exhaustive.item()) == ("found", False)
    assert "the condition 'a / (b - 1) < 99' where its divisor can be 0" in result.reason.item()


@pytest.mark.parametrize(
    ("fitting", "options", "message"),
    [
        ({"mechanisms": {"b": lambda x: x["a"]}}, {}, "the equation for 'b'"),
        ({"mechanisms": {"b": "linear"}}, {"holds": 0.9}, "the share of worlds"),
        ({"mechanisms": {"b": "linear"}}, {"space": "feature"}, "only in latent space"),
        ({"mechanisms": {"b": "linear"}}, {"seconds": 0}, "seconds"),
    ],
)
def test_what_it_cannot_write_down_is_refused_by_name(data, fitting, options, message):
    explainer = points(data, ceils.AtLeast(3000), edges=[("a", "b")], **fitting)
    with pytest.raises(ceils.InputError, match=message):
        explainer.explain(data.head(1), engine="exact", **options)


def test_an_equation_that_no_action_reaches_may_be_code(data):
    code = {"b": lambda x: x["a"]}
    explainer = points(data, ceils.AtLeast(3000), edges=[("a", "b")], mechanisms=code)
    assert explainer.explain(data.head(1), {"a": "immutable"}, engine="exact").exhaustive.item()


def test_a_function_is_refused():
    explainer = known({"x": range(9)}, lambda rows: rows["x"], 5)
    with pytest.raises(ceils.InputError, match="can't write down this decision model"):
        explainer.explain(explainer.data, engine="exact")


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_booster_with_fine_steps_and_blanks_costs_what_its_own_splits_give(library):
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.uniform(1e3, 9e3, (300, 3)).round(2), columns=list("abc"))
    outcome = 1 * (np.sin(table["a"] / 900) + table["b"] / 4e3 + table["c"] / 9e3 > 2.4)
    table.loc[:40, "c"] = np.nan
    module, options = pytest.importorskip(library), {"n_estimators": 8, "max_depth": 2, "n_jobs": 1}
    if library == "lightgbm":
        model = module.LGBMClassifier(**options, learning_rate=0.5, verbose=-1).fit(table, outcome)
        splits = model.booster_.trees_to_dataframe()[["split_feature", "threshold"]].to_numpy()
    else:
        model = module.XGBClassifier(**options).fit(table, outcome)
        splits = model.get_booster().trees_to_dataframe()[["Feature", "Split"]].to_numpy()
    columns = dict.fromkeys(table, ceils.Column(step=0.01))
    explainer = ceils.fit(table, graph_of(table), desired=1, model=model, columns=columns)
    rows = table[model.predict(table) == 0].iloc[[0, 1, -2, -1]]
    result = explainer.explain(rows, engine="exact")
    for label, row in rows.iterrows():
        near = {
            x: [round(at + y, 2) for z, at in splits if z == x for y in (-0.01, 0, 0.01)]
            for x in row.dropna().index
        }
        points = pd.DataFrame(
            itertools.product(*([row[x], *near.get(x, [])] for x in table)), columns=list(table)
        )
        least = ((points - row).abs() / table.std()).sum(axis=1)[model.predict(points) == 1].min()
        assert least * 0.999 <= result.lower_bound[label] <= least * (1 + 1e-9)
        assert result.cost[label] == pytest.approx(least, rel=1e-3)


def test_groups_that_follow_each_other_hide_no_plan():
    """Setting b moves c and so d, and holding c changes what d then needs."""
    table = pd.DataFrame(itertools.product(range(4), repeat=4), columns=list("abcd"))
    explainer = known(
        table,
        lambda rows: (rows["a"] == 1) * (rows["b"] == 1) * (rows["d"] == 1) * 1,
        1,
        edges=[("b", "c"), ("c", "d")],
        mechanisms={"c": lambda x: x["b"], "d": lambda x: x["c"]},
    )
    groups = [
        ceils.Together(["a", "d"], [[1, 0], [1, 1]]),
        ceils.Together(["b", "c"], [[1, 0]]),
    ]
    result = explainer.explain(table.head(1), constraints=groups)
    assert result.counterfactual.iloc[0].tolist() == [1, 1, 0, 1]

"""Each metric against figures worked out on paper, in the comments."""

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import known, one

# a: median 10, MAD 10, standard deviation 10, and changes count above 10.
# b: median 20, MAD 20, standard deviation 20, and changes count above 20. It follows 2a.
# c: "yes" with probability 0.25, whatever a is.
DATA = {"a": [0, 0, 10, 20, 20], "b": [0, 0, 20, 40, 40], "c": ["no", "no", "no", "yes", "yes"]}
RULES = {"b": "increase_only"}
ROWS = pd.DataFrame({"a": [0, 0, 0, 0, 20], "b": [0, 0, 0, 0, 40], "c": "no"})
#                           change       ex post action   residual of b, of c
# row 0: (20,  0, no)   20,  0, none     20, -40, none    40, 0.25   breaks b's rule
# row 1: (10, 30, yes)  10, 30, yes      10,  10, yes     10, 0.75
# row 2: ( 0, 40, no)    0, 40, none      0,  40, none    40, 0.25
# row 3 falls short, and row 4 needs no plan.
THEIRS = pd.DataFrame(
    {"a": [20, 10, 0, 1, 20], "b": [0, 30, 40, 1, 40], "c": ["no", "yes", "no", "no", "no"]}
)


@pytest.fixture(scope="module")
def explainer():
    return known(
        DATA,
        lambda t: t["a"] + t["b"],
        20,
        [("a", "b"), ("a", "c")],
        mechanisms={"b": lambda t: 2 * t["a"], "c": lambda t: 0 * t["a"] + 0.25},
        columns={name: ceils.Column(step=1) for name in "ab"},
    )


@pytest.mark.parametrize(
    ("metric", "by_row"),
    [
        ("validity", [1, 1, 1, 0]),
        ("continuous_proximity", [(2 + 0) / 2, (1 + 1.5) / 2, (0 + 2) / 2]),
        ("categorical_proximity", [0, 1, 0]),
        ("sparsity", [1, 2, 1]),
        ("distance", [2, 1 + 1.5 + 1, 2]),
        ("action_sparsity", [2, 1, 1]),
        ("cost", [2 + 2, 1 + 0.5 + 1, 2]),
        ("feasibility", [0, 1, 1]),
        ("causal_plausibility", [2 + 0.25, 0.5 + 0.75, 2 + 0.25]),
        ("global_feasibility", [0, 1, 1, 0]),
    ],
)
def test_each_metric(explainer, metric, by_row):
    table = ceils.compare(explainer, {"theirs": explainer.ex_post(ROWS, THEIRS, RULES)})
    median = np.median(by_row)
    deviation = np.median(np.abs(np.array(by_row) - median))
    expected = [len(by_row), median, deviation, np.mean(by_row), np.std(by_row, ddof=1)]
    assert table.loc["valid", "theirs", metric].tolist() == pytest.approx(expected)


def test_the_gap_and_the_common_rows(explainer):
    # We raise a by 7, at a cost of 0.7, and b follows by 14. Row 3 is solved by us alone.
    results = {"ours": explainer.explain(ROWS, RULES), "x": explainer.ex_post(ROWS, THEIRS, RULES)}
    table = ceils.compare(explainer, results)
    gaps = [1.3, 0.3 + 1.5 + 1, 0.7 + 2]  # Their whole change, less our action.
    assert table.loc["common", "x", "action_gap"][["rows", "median", "mean"]].tolist() == (
        pytest.approx([3, 2.7, np.mean(gaps)])
    )
    assert table.loc[:, "ours", "cost"]["rows"].tolist() == [4, 3]
    assert table.at[("common", "ours", "cost"), "median"] == pytest.approx(0.7)
    assert table.at[("common", "ours", "distance"), "median"] == pytest.approx(0.7 + 0.7)


def test_proximity_is_in_median_deviations_and_sparsity_ignores_small_changes():
    # The median is 10. The deviations other than 0 are 1, 3, 4 and 90, so the MAD is 3, and
    # their tenth percentile is 1.6.
    explainer = known({"a": [6, 9, 10, 13, 100]}, lambda t: t["a"], 10)
    rows, theirs = pd.DataFrame({"a": [9, 9]}), pd.DataFrame({"a": [10.5, 10.7]})
    table = ceils.compare(explainer, {"x": explainer.ex_post(rows, theirs)}).loc["valid", "x"]
    assert table.at["continuous_proximity", "mean"] == pytest.approx(1.6 / 3)
    assert table.at["sparsity", "mean"] == 0.5
    assert table.at["categorical_proximity", "rows"] == 0


def test_a_rank_counts_as_a_category_and_travels_as_a_number():
    grades = pd.Categorical(["low", "mid", "high"], ["low", "mid", "high"], ordered=True)
    explainer = known({"g": grades}, lambda t: 1.0 * (t["g"] == "high"), 1)
    table = ceils.compare(explainer, {"x": explainer.explain(one(g="low"))}).loc["valid", "x"]
    assert table["mean"][["categorical_proximity", "sparsity", "distance"]].tolist() == [1, 1, 2]


def test_a_root_outside_its_range_is_not_globally_feasible(explainer):
    rules = {"a": ceils.Rule(maximum=50), "b": ceils.Rule(maximum=100)}
    result = explainer.ex_post(ROWS[:1], one(a=30, b=60, c="no"), rules)
    means = ceils.compare(explainer, {"x": result}).loc["valid", "x"]["mean"]
    assert (means["feasibility"], means["global_feasibility"]) == (1, 0)


def test_a_method_without_plans_has_no_figures(explainer):
    table = ceils.compare(
        explainer, {"x": explainer.explain(ROWS, dict.fromkeys("ab", "immutable"))}
    )
    assert table.at[("valid", "x", "validity"), "mean"] == 0
    assert table.loc[:, "x", "cost"]["rows"].tolist() == [0, 0]


def test_only_results_for_the_same_rows_are_compared(explainer):
    with pytest.raises(ceils.InputError, match="'y' is not about the same rows"):
        ceils.compare(explainer, {"x": explainer.explain(ROWS), "y": explainer.explain(ROWS[:2])})
    with pytest.raises(ceils.InputError, match="must map each method's name"):
        ceils.compare(explainer, [explainer.explain(ROWS)])


def test_where_the_mad_is_zero_any_change_counts_for_sparsity():
    explainer = known({"gain": [0] * 8 + [501, 900]}, lambda t: t["gain"], 1)
    table = ceils.compare(explainer, {"ours": explainer.explain(one(gain=0))})
    assert table.loc["valid", "ours"]["mean"][["sparsity", "action_sparsity"]].tolist() == [1, 1]

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ceils_core as ceils
from benchmarks.trust import cost_gap
from ceils_core.analysis.fairness import by_group
from tests.helpers import known


@pytest.fixture
def few_resamples(monkeypatch):
    monkeypatch.setattr("ceils_core.analysis.fairness.RESAMPLES", 300)


def explained(x):
    explainer = known({"x": range(21)}, lambda rows: rows.x, 10)
    return explainer.explain(pd.DataFrame({"x": x}), cost="l2")


def test_a_small_example_worked_by_hand():
    explainer = known({"x": range(21)}, lambda rows: rows.x, 10)
    rows = pd.DataFrame({"x": [9, 7, 12, 15, 8, 20, np.nan, 11]})
    result = explainer.explain(rows, cost="l2")
    result.status[1], result.cost[1] = "not_found", np.nan
    report = ceils.fairness(result, pd.Series([*"aaaabbb", None], name="team"), reference="A")
    table = report.groups[["rows", "plans", "denied", "with_plan", "cost", "cost_gap"]].fillna(-1)
    assert table.T.to_dict("list") == {
        "a": [4, 1, 0.5, 0.5, 1, 0],
        "b": [2, 1, 0.5, 1, 4, 3],
        "(blank)": [1, 0, 0, -1, -1, -1],
    }
    assert report.groups.small.all()
    assert report.success[["a", "b"]].T.to_dict("list") == {0: [0, 0], 1: [0.5, 0], 4: [0.5, 1]}


def test_the_interval_is_scipys():
    x = np.random.default_rng(0).integers(0, 10, 200)
    line = ceils.fairness(explained(x), pd.Series("all", range(200))).groups.iloc[0]
    peer = stats.bootstrap([(10 - x) ** 2], np.mean, method="percentile", random_state=0)
    assert (line.cost_low, line.cost_high) == pytest.approx(peer.confidence_interval, rel=0.015)
    assert not line.small
    assert not line.few_plans


def simulated_gap(seed, handicap):
    """As `cost_gap`, but with each row's cost worked out instead of searched for."""
    random = np.random.default_rng(seed)
    groups = pd.Series(random.choice(["a", "b"], 600, p=[0.7, 0.3]))
    short = 10 - random.normal(9, 2, 600).round(2) + handicap * (groups == "b").to_numpy()
    denied = short > 0
    return by_group(groups, denied, np.flatnonzero(denied), short[denied], "a", seed).groups.loc[
        "b"
    ]


@pytest.mark.usefixtures("few_resamples")
def test_no_gap_is_invented():
    fair = pd.DataFrame([simulated_gap(seed, handicap=0) for seed in range(20)])
    assert ((fair.cost_gap_low <= 0) & (fair.cost_gap_high >= 0)).sum() >= 17


@pytest.mark.parametrize(("gap", "seed"), [(cost_gap, 0), (simulated_gap, 1), (simulated_gap, 2)])
def test_a_planted_gap_is_found(gap, seed):
    unfair = gap(seed, handicap=1.5)
    assert unfair.cost_gap_low > 0
    assert unfair.denied_gap_low > 0
    assert unfair.cost_gap_clear


@pytest.mark.usefixtures("few_resamples")
def test_among_many_random_groups_a_clear_gap_is_rare():
    random = np.random.default_rng(0)
    result = explained(random.integers(0, 20, 2000))
    reports = [
        ceils.fairness(result, pd.Series(random.choice(list("abcdefghijkl"), 2000))).groups
        for _ in range(20)
    ]
    for gap in ("denied_gap", "cost_gap"):
        assert sum(((x[f"{gap}_low"] > 0) | (x[f"{gap}_high"] < 0)).any() for x in reports) > 4
        assert sum(x[f"{gap}_clear"].any() for x in reports) <= 2


def test_a_small_group_that_happens_to_agree_is_no_clear_gap():
    # Were 95% of everyone denied, all of 40 people would be so one time in eight.
    result, groups = explained([1] * 950 + [15] * 50 + [1] * 40), ["a"] * 1000 + ["b"] * 40
    small = ceils.fairness(result, pd.Series(groups)).groups.loc["b"]
    assert small.denied_gap_low > 0
    assert not small.denied_gap_clear


def test_a_number_is_cut_at_its_quartiles_and_groups_are_matched_by_index():
    result, ages = explained(np.arange(40) % 15), pd.Series(np.arange(20.0, 70), name="age")
    ages[0] = np.nan
    groups = ceils.fairness(result, ages[::-1]).groups
    assert groups.rows.to_dict() == {
        "21 to 30": 10,
        "31 to 40": 10,
        "41 to 49": 9,
        "50 to 59": 10,
        "(blank)": 1,
    }


def test_true_and_false_are_groups_too():
    report = ceils.fairness(explained([1, 2, 3, 15]), pd.Series([True, True, False, False]))
    assert report.groups.denied.to_dict() == {False: 0.5, True: 1}
    assert report.reference
    assert report.groups.loc[report.reference].denied == 1


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ("sex", "must be a Series"),
        (pd.Series(["a"] * 3), "one value for each row"),
        (pd.Series([f"id{n}" for n in range(200)], name="id"), "'id' has 200 different values"),
    ],
)
def test_bad_groups_are_refused_by_name(groups, message):
    with pytest.raises(ceils.InputError, match=message):
        ceils.fairness(explained(np.arange(200) % 15), groups)

import itertools

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import graph_of, one

GRID = pd.DataFrame(itertools.product(range(8), repeat=2), columns=["a", "b"])


def cheapest(row, good):
    costs = ((GRID[good] - row).abs() / GRID.std()).sum(axis=1)
    return costs.min() if good.any() else np.nan


def explained(model, desired, **options):
    explainer = ceils.fit(GRID, graph_of(GRID), desired=desired, model=model)
    return explainer.explain(GRID, **options)


def test_the_likeliest_label_need_not_pass_a_half():
    def chances(rows):
        return np.where(rows[["a"]] > 3, [0.40, 0.35, 0.25], [0.35, 0.40, 0.25])

    result = explained(chances, ceils.Likeliest(0))
    assert result.counterfactual["a"].tolist() == GRID["a"].clip(lower=4).tolist()
    assert set(result.score_after) == {0.40}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("margin", [0, 0.1])
def test_likeliest_against_brute_force(seed, margin):
    weights = np.random.default_rng(seed).normal(0, 0.4, (2, 4))

    def chances(rows):
        odds = np.exp((rows[["a", "b"]].to_numpy() - 3.3) @ weights)
        return odds / odds.sum(axis=1, keepdims=True)

    lead = chances(GRID)[:, 1] - np.delete(chances(GRID), 1, axis=1).max(axis=1)
    expected = [cheapest(row, lead > margin) for _, row in GRID.iterrows()]
    result = explained(chances, ceils.Likeliest(1), margin=margin)
    assert result.cost.to_numpy() == pytest.approx(np.where(lead > 0, 0, expected), nan_ok=True)


@pytest.mark.parametrize("seed", range(5))
def test_between_against_brute_force(seed):
    weights = np.random.default_rng(seed).normal(0, 1, 2)
    doses = GRID @ weights
    low, high = np.quantile(doses, [0.45, 0.55], method="lower")
    result = explained(lambda rows: rows @ weights, ceils.Between(low, high))
    good = doses.between(low - 1e-12, high + 1e-12)
    assert result.cost.tolist() == pytest.approx([cheapest(x, good) for _, x in GRID.iterrows()])


def test_a_narrow_band_is_found_where_not_every_action_can_be_tried():
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 1000, (30, 3)), columns=[*"abc"])
    explainer = ceils.fit(
        data, graph_of(data), desired=ceils.Between(1500, 1502), model=lambda x: x.sum(axis=1)
    )
    result = explainer.explain(data)
    gaps = data.sum(axis=1).clip(1500, 1502) - data.sum(axis=1)
    assert result.action.sum(axis=1).tolist() == gaps.tolist()
    assert result.action.abs().sum(axis=1).tolist() == gaps.abs().tolist()


@pytest.mark.parametrize("goal", [ceils.AtLeast(99), ceils.AtMost(-1), ceils.Between(20, 30)])
def test_a_goal_beyond_the_model_is_said_to_be_so(goal):
    with pytest.warns(UserWarning, match="scores run from 0 to 14 and none is a yes"):
        result = explained(lambda rows: rows.sum(axis=1), goal)
    assert result.reason.str.contains("beyond this model").all()


@pytest.mark.parametrize("model", ["logistic", "trees"])
def test_a_model_trained_for_a_contest_is_saved_with_it(model, tmp_path):
    data = pd.DataFrame({"x": range(90), "grade": np.repeat([*"CBA"], 30)})
    explainer = ceils.fit(
        data, graph_of(["x"]), target="grade", desired=ceils.Likeliest("B"), model=model
    )
    ceils.save(explainer, tmp_path / "p.ceils")
    ends = ceils.load(tmp_path / "p.ceils").explain(data.iloc[[0, 89]]).counterfactual["x"]
    assert ends.tolist() == pytest.approx([30, 59], abs=2)


@pytest.mark.parametrize(
    ("model", "desired", "message"),
    [
        (lambda rows: rows["a"], ceils.Between(2, 1), "low end, 2, is above"),
        (lambda rows: rows["a"] / 9, ceils.Likeliest(1), "must give the probability of each"),
    ],
)
def test_a_goal_that_cannot_be_judged_is_refused(model, desired, message):
    data = GRID.assign(y=GRID["a"] % 3)
    with pytest.raises(ceils.InputError, match=message):
        ceils.fit(data, graph_of(GRID), target="y", desired=desired, model=model).score(one(a=1))


def test_a_band_with_nothing_to_change_has_no_plan():
    rules = {"a": "immutable", "b": "immutable"}
    result = explained(lambda rows: rows["a"], ceils.Between(3, 4), rules=rules)
    assert (result.status == "already").tolist() == GRID["a"].between(3, 4).tolist()
    assert "found" not in set(result.status)


def test_the_auc_of_a_likeliest_label_is_that_of_its_chance():
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score

    noisy = GRID["a"] + np.random.default_rng(0).normal(0, 6, len(GRID))
    data = GRID.assign(y=pd.qcut(noisy, 3, labels=["x", "y", "z"]).astype(str))
    model = LogisticRegression().fit(GRID, data["y"])
    with pytest.warns(UserWarning, match="poorly") as caught:
        ceils.fit(data, graph_of(GRID), target="y", desired=ceils.Likeliest("y"), model=model)
    auc = roc_auc_score(data["y"] == "y", model.predict_proba(GRID)[:, 1])
    assert any(f"AUC {auc:.2f}" in str(x.message) for x in caught)

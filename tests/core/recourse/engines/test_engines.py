"""The baseline engines, and the protocol that they share with a user's own."""

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.recourse.engines.baselines import proto
from ceils_core.recourse.engines.baselines.white_box import chance_tensor, is_white_box
from ceils_core.samples.catalogue import load_sample
from tests.helpers import fitted_sample, graph_of, known, needs_alibi, one

FINE = np.linspace(-100, 100, 2001)
SPACES = ["latent", "feature"]


def linear():
    """3a + b must reach 30. The spread of a is a tenth of that of b."""
    columns = {"a": FINE / 2, "b": FINE * 5}
    steps = {name: ceils.Column(step=0.01) for name in columns}
    return known(columns, lambda t: 3 * t["a"] + t["b"], 30, columns=steps)


def nearest_yes(task):
    points = np.full(task.start.shape, np.nan)
    for row in range(len(task)):
        options = task.examples.clip(task.low[row], task.high[row])
        options = options[task.chance(row, options) > 0.5]
        if len(options):
            points[row] = options[task.cost(row, options).argmin()]
    return points


def first_task(explainer, rows, rules, **options):
    tasks = []
    explainer.explain(rows, rules, engine=lambda task: tasks.append(task) or task.start, **options)
    return tasks[0]


@pytest.mark.parametrize("name", ["loans", "adult", "law"])
@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("engine", ["wachter", "fgsm", nearest_yes])
def test_engines_obey_the_rules_and_never_beat_the_native_one_by_much(name, space, engine):
    project, explainer, denied = fitted_sample(name)
    rows, rules = denied.head(20), project.active_rules
    result = explainer.explain(rows, rules, engine=engine, space=space)
    found = result.status == "found"
    after, before = result.counterfactual[found], result.factual[found]
    assert found.mean() >= 0.4
    assert (explainer.score(after) >= explainer._fit.goal.cutoff).all()
    frozen = ["immutable"] + ["non_actionable"] * (space == "feature")
    still = [feature for feature, rule in rules.items() if rule.mode in frozen]
    assert (after[still] == before[still]).all(axis=None)
    if space == "latent":
        assert not result.broken_rules.map(bool).any()
        assert (explainer.explain(rows, rules).cost[found] <= 1.1 * result.cost[found]).all()


@pytest.mark.parametrize(
    ("cost", "weights"), [("l2", (1, 1)), ("l2_scaled", (10, 1)), ("l2_standard", (100, 1))]
)
def test_wachter_finds_the_closed_form_under_squared_distances(cost, weights):
    direction = np.array([3, 1]) / weights
    expected = direction * 30 / (direction @ [3, 1])
    result = linear().explain(one(a=0, b=0), engine="wachter", cost=cost)
    assert result.action.iloc[0].tolist() == pytest.approx(expected, rel=0.01, abs=0.02)


@pytest.mark.parametrize("cost", ["l1_mad", "l2", "l2_scaled"])
@pytest.mark.parametrize(("name", "space"), [("german", "latent"), ("loans", "feature")])
def test_wachter_comes_close_to_the_native_search_under_each_distance(name, space, cost):
    project, explainer, denied = fitted_sample(name)
    ours, theirs = (
        explainer.explain(denied.head(30), project.active_rules, engine=e, space=space, cost=cost)
        for e in ("native", "wachter")
    )
    assert theirs.cost.count() >= 0.85 * ours.cost.count()
    assert (theirs.cost / ours.cost).median() < 1.2


def test_wachter_under_l1_moves_the_best_feature_to_its_bound_and_then_the_next():
    def action(rules, **options):
        result = linear().explain(one(a=0, b=0), rules, engine="wachter", cost="l1_mad", **options)
        return result.action.iloc[0].tolist()

    assert action({}) == [0, pytest.approx(30, rel=0.01)]
    assert action({"b": ceils.Rule(maximum=12)}) == [pytest.approx(6, rel=0.02), 12]
    assert action({}, desired=ceils.AtMost(-8)) == [0, pytest.approx(-8, rel=0.01)]


def test_wachter_changes_fewer_features_under_l1_than_under_squared_distance():
    data = load_sample("law").data.drop(columns="sex")
    goal = {"target": "first-year grade", "desired": ceils.AtLeast(0)}
    explainer = ceils.fit(data, graph_of(data.columns), **goal)
    rows = data[explainer.score(data) < 0].head(100)

    def changed(cost):
        result = explainer.explain(rows, engine="wachter", space="feature", cost=cost)
        assert (result.status == "found").all()
        return (result.counterfactual != result.factual).sum(axis=1).mean()

    assert changed("l1_mad") < min(changed("l2"), changed("l2_scaled"))


def test_wachter_switches_levels_and_crosses_a_plateau():
    columns = {"x": range(90), "job": ["a", "b", "c"] * 30, "car": ["no", "yes"] * 45}
    explainer = known(
        columns, lambda t: 1.0 * (t["x"] > 20) + (t["job"] == "c") + (t["car"] == "yes"), 3
    )
    result = explainer.explain(one(x=1, job="a", car="no"), engine="wachter")
    assert result.status.item() == "found"
    assert result.counterfactual.iloc[0, 1:].tolist() == ["c", "yes"]


def test_fgsm_moves_every_number_by_one_epsilon_and_says_it_is_no_advice():
    result = linear().explain(one(a=0, b=0), engine="fgsm", space="feature")
    a, b = result.action.iloc[0]
    assert b == pytest.approx(10 * a, rel=0.01)
    assert 30 <= 3 * a + b < 33.1
    assert "not advice" in result.reason.item()


def test_fgsm_refuses_trees():
    project, _, denied = fitted_sample("german")
    trees = ceils.fit(
        project.data, graph_of(project.features), target="risk", desired="good", model="trees"
    )
    with pytest.raises(ceils.InputError, match="needs a model whose score has a slope"):
        trees.explain(denied, engine="fgsm", desired=ceils.OPPOSITE)


def test_the_vae_keeps_children_where_their_parents_put_them():
    random = np.random.default_rng(0)
    a = random.uniform(0, 10, 400).round(2)
    columns = {"a": a, "b": (a + random.normal(0, 0.5, 400)).round(2), "c": ["x", "y"] * 200}
    equations = {"b": lambda t: t["a"]}
    explainer = known(columns, lambda t: t["a"] + t["b"] / 4, 7, [("a", "b")], mechanisms=equations)
    rows = pd.DataFrame(columns).query("b < 4").head(30)
    results = {
        engine: explainer.explain(rows, {"c": "immutable"}, engine=engine, space="feature")
        for engine in ("native", "vae")
    }
    assert (results["vae"].status == "found").all()
    means = ceils.compare(explainer, results).loc["valid"]["mean"]
    assert means["vae", "global_feasibility"] == 1
    assert means["vae", "causal_plausibility"] < means["native", "causal_plausibility"] / 3
    with pytest.raises(ceils.InputError, match="needs space='feature'"):
        explainer.explain(rows, engine="vae")


def test_the_vae_flips_both_ways_on_a_network_with_categories():
    project, explainer, _ = fitted_sample("adult")
    rows = project.data.head(60)
    options = {"engine": "vae", "space": "feature", "desired": ceils.OPPOSITE}
    result = explainer.explain(rows, {"sex": "immutable"}, **options)
    assert (result.status == "found").groupby(result.score_before > 0.5).mean().min() > 0.8
    assert result.action["sex"].isna().all()


def test_a_task_states_the_problem_in_standard_units():
    columns = {"a": [0, 10, 20], "b": [0, 20, 40], "job": ["x", "y", "z"]}
    explainer = known(
        columns, lambda t: t["b"], 30, [("a", "b")], mechanisms={"b": lambda t: 2 * t["a"]}
    )
    rules = {"a": "increase_only", "b": "non_actionable", "job": ceils.Rule(levels=["z"])}
    latent, feature = (
        first_task(explainer, one(a=10, b=10, job="x"), rules, space=s) for s in SPACES
    )
    assert latent.columns == ["a", "b", "job=x", "job=y", "job=z"]
    assert latent.start.tolist() == [[0, -0.5, 1, 0, 0]]
    assert (latent.low.tolist(), latent.high.tolist()) == (
        [[0, -0.5, 0, 0, 0]],
        [[1, -0.5, 1, 0, 1]],
    )
    assert latent.examples[:, 1].tolist() == [0, 0, 0]
    assert sorted(feature.examples[:, 1]) == [-1, 0, 1]
    assert latent.cost(0, np.array([[1, -0.5, 0, 0, 1]])).tolist() == [2]
    assert latent.chance(0, latent.high).tolist() == [0.5]  # b follows to exactly 30.
    assert feature.chance(0, feature.high) == feature.chance(0, feature.start) < 0.5


def test_rounding_does_not_undo_an_engines_success():
    explainer = known({"x": range(21)}, lambda t: t["x"], 10.4)
    to_the_edge = lambda task: task.start + 2.41 / np.std(range(21), ddof=1)  # noqa: E731
    assert explainer.explain(one(x=8), engine=to_the_edge).counterfactual["x"].item() == 11
    assert (
        explainer.explain(one(x=8), engine=lambda t: t.start * np.nan).status.item() == "not_found"
    )
    with pytest.raises(ValueError, match="read-only"):
        explainer.explain(one(x=8), engine=lambda task: task.start.fill(1))
    with pytest.raises(ceils.InputError, match=r"must give numbers of shape \(1, 1\)"):
        explainer.explain(one(x=8), engine=lambda _: None)


@pytest.mark.parametrize("name", ["german", "adult", "law", "loans"])
@pytest.mark.parametrize("space", SPACES)
def test_the_white_box_agrees_with_the_black_one(name, space):
    project, explainer, denied = fitted_sample(name)
    task = first_task(explainer, denied.head(3), project.active_rules, space=space)
    assert is_white_box(task)
    for row in range(3):
        points = task.examples[:200].clip(task.low[row], task.high[row])
        exact = chance_tensor(task, row, points.astype(np.float32)).numpy()
        assert exact == pytest.approx(task.chance(row, points), abs=1e-4)


@needs_alibi
def test_proto_shows_the_papers_finding():
    project, explainer, _ = fitted_sample("synthetic")
    row = project.data[explainer.score(project.data).between(0.2, 0.3)].head(1)
    ours, theirs = (
        explainer.explain(row, project.active_rules, engine="proto", space=s) for s in SPACES
    )
    assert ours.action["X1"].item() > 0 > theirs.action["X1"].item()
    assert (ours.broken_rules.item(), theirs.broken_rules.item()) == ((), ("X2",))
    assert min(ours.score_after.item(), theirs.score_after.item()) > 0.598


@needs_alibi
def test_proto_aims_past_any_threshold_by_its_margin_in_either_direction(monkeypatch):
    monkeypatch.setitem(proto.SETTINGS, "max_iterations", 60)
    data = pd.DataFrame({"x": FINE, "y": FINE > 0})
    model = lambda t: 1 / (1 + np.exp(-t["x"] / 40))  # noqa: E731
    explainer = ceils.fit(data, graph_of("x"), target="y", desired=True, threshold=0.7, model=model)
    result = explainer.explain(pd.DataFrame({"x": [0, 70]}), engine="proto", desired=ceils.OPPOSITE)
    assert proto.proto_margin(explainer._fit.goal, FINE) == pytest.approx(0.06)
    assert result.score_after.tolist() == pytest.approx([0.77, 0.63], abs=0.0105)
    assert (
        explainer.explain(one(x=0), {"x": "immutable"}, engine="proto").status.item() == "not_found"
    )


def test_without_alibi_proto_says_what_it_needs(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(ceils.InputError, match="needs Alibi"):
        linear().explain(one(a=0, b=0), engine="proto")

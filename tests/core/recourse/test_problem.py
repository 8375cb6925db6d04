"""The one judge: search and gate agree with each other, and with exact arithmetic."""

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.exact_worlds import ExactWorld
from tests.helpers import known, one


@pytest.mark.parametrize("seed", range(60))
def test_on_half_steps_and_exact_goals_an_exhaustive_answer_is_the_true_one(seed):
    world = ExactWorld(seed)
    denied = [i for i, row in enumerate(world.rows) if world.points(row) < world.bound][:4]
    result = world.explainer.explain(world.data, world.rules)
    assert (result.status == "already").tolist() == [
        world.points(row) >= world.bound for row in world.rows
    ]
    assert result.exhaustive.all()
    expected = [world.cheapest(world.rows[i]) for i in denied]
    np.testing.assert_allclose(result.cost[denied], expected)


def test_a_knock_on_that_falls_on_a_half_step_loses_no_plan():
    random = np.random.default_rng(0)
    x1 = random.normal(-1, 1, 2000)
    data = pd.DataFrame({"x1": x1, "x2": x1 + random.normal(5, 1, 2000)})
    options = {
        "mechanisms": {"x2": lambda t: t.x1 + 5},
        "columns": {"x1": ceils.Column(step=0.0001), "x2": ceils.Column(step=0.001)},
    }
    explainer = known(data, lambda t: 3 * t.x2 - t.x1, 13, [("x1", "x2")], **options)
    needed = (13 - 3 * data.x2 + data.x1) / 2
    has_room = (data.add(needed + 0.01, axis=0) < data.max()).all(axis=1)
    rows = data[(needed > 0) & has_room].head(200)
    result = explainer.explain(rows, {"x2": "non_actionable"})
    assert (result.action.x1 - needed[rows.index]).between(0, 0.001).sum() == 200
    replayed = explainer.simulate(rows, result.action)
    pd.testing.assert_frame_equal(replayed, result.counterfactual, check_exact=True)


@pytest.mark.parametrize(
    ("model", "goal"),
    [
        (lambda t: 0.1 * t.x, ceils.AtLeast(0.3)),
        (lambda t: 0.7 * t.x, ceils.AtLeast(2.1)),
        (lambda t: 0.7 * t.x - 2.1, ceils.AtLeast(0)),
        (lambda t: -0.7 * t.x, ceils.AtMost(-2.1)),
        (lambda t: (0.7 * t.x).astype("float32"), ceils.AtLeast(2.1)),
        (lambda t: 1e-12 * t.x, ceils.AtLeast(2.5e-12)),
        (lambda t: 1e10 + t.x, ceils.AtLeast(1e10 + 2.5)),
    ],
)
def test_a_score_on_or_just_past_a_bound_reaches_it_at_any_scale(model, goal):
    explainer = known({"x": range(4)}, model, goal)
    result = explainer.explain(explainer.data)
    assert result.status.tolist() == ["found"] * 3 + ["already"]
    assert result.counterfactual.x.tolist() == [3] * 4


def test_a_score_that_really_falls_short_does_not():
    explainer = known({"x": range(4)}, lambda t: 0.1 * t.x, 0.3 + 1e-12)
    assert explainer.explain(one(x=0)).status.item() == "not_found"


def test_a_margin_is_met_exactly_too():
    explainer = known({"x": range(4)}, lambda t: 0.7 * t.x, 1)
    assert explainer.explain(one(x=0), margin=1.1).counterfactual.x.item() == 3

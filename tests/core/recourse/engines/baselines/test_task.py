import numpy as np

import ceils_core as ceils
from tests.core.recourse.engines.baselines.shared import SPACES, first_task
from tests.helpers import known, one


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

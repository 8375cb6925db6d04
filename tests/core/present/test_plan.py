import numpy as np
import pytest

from ceils_core.present.plan import Plan
from ceils_core.project.presentation import context_of
from tests.helpers import context_for, known, one
from tests.people import bank


def test_a_what_if_of_a_plans_actions_has_the_plans_knock_ons():
    project, fit = bank()
    context, row = context_of(project, fit), project.data.head(1)
    result = context.explainer.explain(row)
    plan = Plan.of_result(context, row, result)
    assert any(change.follows for change in plan.moving)
    assert Plan.of_actions(context, row, result.action) == plan


@pytest.mark.parametrize(("raised", "knock_on"), [(0.0, None), (0.1, 0.2), (-0.2, -0.4)])
def test_a_what_if_tells_a_features_knock_on_from_its_own_action(raised, knock_on):
    values = np.arange(50) / 10
    explainer = known(
        {"a": values, "b": 2 * values},
        lambda x: x["b"],
        30,
        [("a", "b")],
        mechanisms={"b": lambda x: 2 * x["a"]},
    )
    context = context_for(explainer)
    b = Plan.of_actions(context, one(a=1.1, b=3.1), one(a=raised, b=0.4)).changes[1]
    assert (b.action, b.knock_on) == (0.4, knock_on)


def test_a_column_may_be_called_self():
    explainer = known({"self": range(9)}, lambda x: x["self"], 5)
    context, row = context_of(explainer._project, explainer._fit), explainer.data.head(1)
    assert Plan.of_result(context, row, explainer.explain(row)).actions == {"self": 5}

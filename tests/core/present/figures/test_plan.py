import numpy as np
import pytest

from ceils_core.present.figures.plan import change_chart
from ceils_core.present.plan import Plan
from tests.helpers import context_for, known, one


@pytest.mark.parametrize("with_scale", [True, False])
def test_bars_share_a_scale_and_are_labelled_in_real_units(with_scale):
    values = np.arange(21)
    explainer = known({"a": values, "b": 2 * values}, lambda x: x["a"], 30)
    plan = Plan.of_actions(context_for(explainer), one(a=5, b=20), one(a=3, b=-2))
    chart = change_chart(plan, with_scale=with_scale)
    unit = plan.changes[0].feature.std if with_scale else 3
    assert chart.data[0].x == pytest.approx((3 / unit, -1 / unit))
    assert [label.text for label in chart.layout.annotations] == ["+3", "−2"]

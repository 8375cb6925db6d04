import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import known, one

TABLE = {"debt": [0, 100, 3000], "late": [0, 1, 99], "asked": [0, 1, 99], "age": [18, 19, 80]}
CLOCKS = {
    "late": ceils.Rule("clock", pace=1),
    "asked": ceils.Rule("clock", pace=1),
    "age": ceils.Rule("clock", pace=1 / 12),
}
RULES = {**CLOCKS, "debt": ceils.Rule("decrease_only", pace=300)}
ROW = one(debt=3000, late=2, asked=90, age=30)


def waiting(months):
    return known(TABLE, lambda x: x["late"], 2 + months)


def test_all_clocks_run_together_rounded_down_and_stopped_at_their_ends():
    result = waiting(30).explain(ROW, RULES)
    assert result.counterfactual.iloc[0].tolist() == [3000, 32, 99, 32]
    assert (result.months.item(), result.cost.item()) == (30, pytest.approx(30 / 12))


def test_a_paced_action_runs_the_clocks_whether_that_helps_or_hurts():
    explainer = known(TABLE, lambda x: x["debt"] + 100 * x["late"], ceils.AtMost(1400))
    result = explainer.explain(ROW, RULES)
    assert result.months.item() == 9
    assert result.counterfactual.iloc[0].tolist() == [300, 11, 99, 30]
    replayed = explainer.simulate(ROW, result.action[["debt"]], RULES)
    pd.testing.assert_frame_equal(replayed, result.counterfactual)


def test_a_dear_month_makes_an_instant_action_the_better_plan():
    explainer = known(TABLE, lambda x: 100 * x["late"] - x["debt"], -1800)
    cheap, dear = (explainer.explain(ROW, CLOCKS, month_cost=x) for x in (0.01, 1))
    assert (cheap.months.item(), cheap.action["debt"].item()) == (10, 0)
    assert (dear.months.item(), dear.action["debt"].item()) == (0, -1000)


def test_a_clocks_children_follow_it():
    table = {"age": [18, 19, 80], "pay": [0, 1, 900]}
    explainer = known(
        table,
        lambda x: x["pay"],
        120,
        [("age", "pay")],
        mechanisms={"pay": lambda x: 10 * x["age"]},
    )
    result = explainer.explain(
        one(age=30, pay=100), {"age": CLOCKS["age"], "pay": "non_actionable"}
    )
    assert (result.months.item(), result.knock_on["pay"].item()) == (24, 20)


def test_no_plan_passes_the_horizon_and_the_way_out_gives_the_shortest_that_will_do():
    result = waiting(30).explain(ROW, RULES, horizon=24)
    assert (result.status.item(), result.exhaustive.item()) == ("not_found", True)
    assert "within 24 months" in result.reason.item()
    way = waiting(30).way_out(ROW, RULES, horizon=24)
    assert (way.horizon, way.changes, way.plan.months.item()) == (30, {}, 30)


def test_waiting_counts_as_one_action():
    explainer = known(TABLE, lambda x: 1 * (x["late"] >= 12) + (x["debt"] <= 2700), 2)
    statuses = [explainer.explain(ROW, RULES, max_actions=n).status.item() for n in (1, 2)]
    assert statuses == ["found", "found"]
    instant = [explainer.explain(ROW, CLOCKS, max_actions=n).status.item() for n in (1, 2)]
    assert instant == ["not_found", "found"]


def test_an_alternative_does_without_waiting():
    explainer = known(TABLE, lambda x: 100 * x["late"] - x["debt"], -1800)
    ways = explainer.alternatives(ROW, CLOCKS, month_cost=0.01)
    assert ways.months.tolist() == [10, 0]


def test_a_timeline_starts_at_the_row_and_ends_at_the_plan():
    explainer = known(TABLE, lambda x: x["debt"] + 100 * x["late"], ceils.AtMost(1400))
    result = explainer.explain(ROW, RULES)
    months = explainer.timeline(ROW, result.action, RULES)
    assert months["debt"].tolist() == list(range(3000, 0, -300))
    assert months["score"].tolist() == list(range(3200, 1399, -200))


def test_with_no_pace_a_plan_takes_no_time():
    result = waiting(30).explain(ROW)
    assert result.months.item() == 0
    assert "months" not in result.to_frame()


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        ({"late": "clock"}, {}, "pace"),
        ({"debt": {"pace": 0}}, {}, "pace"),
        ({"debt": {"max_decrease": "much"}}, {}, "much"),
        (CLOCKS, {"horizon": 1.5}, "horizon"),
        (CLOCKS, {"horizon": 5000}, "at most 1,200 months"),
        (CLOCKS, {"month_cost": -1}, "month_cost"),
    ],
)
def test_a_wrong_setting_is_named(rules, options, message):
    def explain():
        made = {x: ceils.Rule(**y) if isinstance(y, dict) else y for x, y in rules.items()}
        waiting(3).explain(ROW, made, **options)

    with pytest.raises(ceils.InputError, match=message):
        explain()


def test_a_clock_cannot_be_turned_back():
    with pytest.raises(ceils.InputError, match="'age' is a clock"):
        waiting(3).simulate(ROW, one(age=-1), RULES)


def test_no_alternative_adds_a_needless_action_to_a_wait_that_is_enough():
    table = {"since": range(30), "saved": range(30), "pay": range(30)}
    explainer = known(table, lambda x: x["since"] + x["saved"] / 100 + x["pay"] / 4, 1)
    rules = {"since": ceils.Rule("clock", pace=1), "saved": ceils.Rule(pace=1)}
    ways = explainer.alternatives(one(since=0, saved=0, pay=0), rules)
    assert ways.action.fillna(0).to_numpy().tolist() == [[1, 0, 0], [0, 0, 4]]

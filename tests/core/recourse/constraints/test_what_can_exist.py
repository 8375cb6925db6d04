"""Conditions, groups, codes, formulas and limits, each on a problem whose answer is plain."""

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.helpers import graph_of, known, one

HOMES = {"owns": [1, 0, 0], "rents": [0, 1, 0], "lodges": [0, 0, 1]}
CARDS = {"paid": range(9), "cards": range(9)}


def plan(result):
    assert result.status.item() == "found"
    return result.counterfactual.iloc[0].to_dict()


def test_one_hot_columns_move_as_one_action_at_the_largest_effort():
    explainer = known(HOMES, lambda x: x.sum(axis=1) + x["owns"], 2, constraints=[group(HOMES)])
    rules = {"owns": ceils.Rule(effort=3), "lodges": ceils.Rule(effort=2)}
    result = explainer.explain(one(owns=0, rents=0, lodges=1), rules, max_actions=1)
    assert plan(result) == {"owns": 1, "rents": 0, "lodges": 0}
    assert result.cost.item() == 3


def group(columns, combinations=None):
    return ceils.Together(list(columns), combinations)


def test_no_one_has_saved_over_500_but_not_over_100():
    table = {"over_100": [0, 1, 1], "over_500": [0, 0, 1]}
    explainer = known(table, lambda x: x["over_500"], 1)
    row = one(over_100=0, over_500=0)
    assert plan(explainer.explain(row))["over_100"] == 0
    assert plan(explainer.explain(row, constraints=[group(table)]))["over_100"] == 1


def test_a_nested_answer_keeps_to_the_combinations_that_exist():
    table = {"car": ["yes", "yes", "no"], "insured": ["yes", "no", "no car"]}
    explainer = known(table, lambda x: 1 * (x["insured"] == "yes"), 1, constraints=[group(table)])
    row = one(car="no", insured="no car")
    assert plan(explainer.explain(row)) == {"car": "yes", "insured": "yes"}
    assert explainer.explain(row, {"car": "immutable"}).status.item() == "not_found"


def test_listed_combinations_replace_those_in_the_data():
    explainer = known(HOMES, lambda x: x["owns"] + x["rents"], 2)
    listed = group(HOMES, [(1, 1, 0)])
    result = explainer.explain(one(owns=0, rents=0, lodges=1), constraints=[listed])
    assert plan(result) == {"owns": 1, "rents": 1, "lodges": 0}


@pytest.mark.parametrize("top", [8, 8000])
def test_a_plan_raises_the_whole_just_to_make_room_for_its_part(top):
    table = {"paid": [0, 1, top], "cards": [0, 1, top]}
    steps = dict.fromkeys(table, ceils.Column(step=1))
    explainer = known(
        table, lambda x: x["paid"], top - 2, columns=steps, constraints=["paid <= cards"]
    )
    assert plan(explainer.explain(one(paid=1, cards=2))) == {"paid": top - 2, "cards": top - 2}


def test_a_row_that_breaks_a_condition_may_stay_so_but_goes_no_further():
    explainer = known(CARDS, lambda x: x["paid"], 6, constraints=["paid <= cards"])
    assert plan(explainer.explain(one(paid=4, cards=2))) == {"paid": 6, "cards": 4}


def test_before_is_the_rows_own_value():
    explainer = known(CARDS, lambda x: 2 * x["paid"] + x["cards"], 10)
    result = explainer.explain(one(paid=1, cards=2), constraints=["paid <= 2 * before(paid)"])
    assert plan(result) == {"paid": 2, "cards": 6}


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        ("payed <= 3", "'payed'"),
        ("job > 'shop'", "the levels of 'job' have no order"),
        ("job == 'ship'", "'ship'"),
        ("job + 1 > 2", "'job' is a category"),
        ("paid == 'many'", "'paid' is a number"),
        (ceils.Together(["paid"]), "two or more"),
        (ceils.Together(["paid", "job"], [(1,)]), "2 values in each combination"),
    ],
)
def test_a_constraint_that_does_not_fit_the_table_is_refused(constraint, message):
    table = {"paid": [1, 2, 3], "job": ["shop", "desk", "none"]}
    with pytest.raises(ceils.InputError, match=message):
        known(table, lambda x: x["paid"], 3, constraints=[constraint])


def late_payers(model, bound):
    table = {"since": [-7, -7, 0, 6, 12, 18], "pay": [1, 2, 3, 4, 5, 6]}
    return known(table, model, bound, columns={"since": ceils.Column(special=[-7])})


def test_a_code_stays_and_reaches_the_users_model_unchanged():
    explainer = late_payers(lambda x: 10 * x["since"] + x["pay"], -65)
    assert plan(explainer.explain(one(since=-7, pay=1))) == {"since": -7, "pay": 5}


def test_no_plan_moves_into_a_code():
    explainer = late_payers(lambda x: 1 * (x["since"] == -7), 1)
    rules = {"since": ceils.Rule(minimum=-10)}
    assert explainer.explain(one(since=0, pay=1), rules).status.item() == "not_found"


def test_a_code_counts_in_no_spread():
    result = late_payers(lambda x: x["since"], 12).explain(one(since=0, pay=1))
    assert result.cost.item() == pytest.approx(12 / np.std([0, 6, 12, 18], ddof=1))


def test_a_ratio_is_exact_in_every_plan():
    random = np.random.default_rng(0)
    data = pd.DataFrame({x: random.integers(100, 999, 150) for x in ("debt", "income")})
    data["burden"] = (100 * data["debt"] / data["income"]).round(1)
    formulas = {"burden": ceils.Formula("100 * debt / income")}
    result = known(data, lambda x: x["burden"], ceils.AtMost(40), mechanisms=formulas).explain(data)
    after = result.counterfactual
    assert (result.status == "found").sum() > 100
    assert not result.action["burden"].any()
    assert after["burden"].equals((100 * after["debt"] / after["income"]).round(1))
    assert (after["burden"] <= 40).all()


def test_a_formula_that_the_table_contradicts_is_refused():
    table = {"a": [1, 2, 3], "b": [2, 4, 7]}
    with pytest.raises(ceils.InputError, match="Row 2 holds 7, where that gives 6"):
        known(table, lambda x: x["b"], 5, mechanisms={"b": ceils.Formula("2 * a")})


@pytest.mark.parametrize("cost", ["l1", "percentile"])
def test_one_wild_value_hardly_changes_an_ordinary_plan(cost):
    ratios = np.random.default_rng(0).random(400).round(3)
    calm, wild = (
        known({"ratio": cells}, lambda x: x["ratio"], ceils.AtMost(0.3)).explain(
            one(ratio=0.555), cost=cost
        )
        for cells in (ratios, np.append(ratios, 20_000))
    )
    assert plan(wild) == plan(calm) == {"ratio": 0.3}
    assert wild.cost.item() == pytest.approx(calm.cost.item(), rel=0.01)


def test_the_percentile_cost_is_the_share_of_rows_passed():
    explainer = known({"pay": np.arange(100) ** 3}, lambda x: x["pay"], 50**3)
    rules = {"pay": ceils.Rule(effort=2)}
    result = explainer.explain(one(pay=20**3), rules, cost="percentile")
    assert result.cost.item() == pytest.approx(2 * 0.3, abs=0.001)


@pytest.mark.parametrize(("most", "paid"), [(2, 6), ("25%", 5), ("10%", 4)])
def test_the_largest_action_is_an_amount_or_a_share(most, paid):
    explainer = known(CARDS, lambda x: 2 * x["paid"] + x["cards"], 16)
    result = explainer.explain(one(paid=4, cards=0), {"paid": ceils.Rule(max_increase=most)})
    assert plan(result) == {"paid": paid, "cards": 16 - 2 * paid}


def test_effort_goes_by_destination():
    explainer = known({"job": ["none", "shop", "desk"]}, lambda x: 1 * (x["job"] != "none"), 1)
    for cheap, dear in (("shop", "desk"), ("desk", "shop")):
        result = explainer.explain(one(job="none"), {"job": ceils.Rule(effort={cheap: 2, dear: 3})})
        assert (plan(result), result.cost.item()) == ({"job": cheap}, 2)


def test_each_equation_learns_from_the_rows_that_are_complete_in_its_own_columns():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.normal(size=(400, 20)).round(2)).add_prefix("x")
    data["x1"] = 3 * data["x0"]
    data = data.mask(random.random(data.shape) < [0.1] * 19 + [0.95])
    data.loc[::10, "x0"] = -99
    assert len(data.dropna()) < 10
    explainer = ceils.fit(
        data,
        graph_of(data, [("x0", "x1")]),
        desired=ceils.AtLeast(3),
        model=lambda x: x["x1"].fillna(0),
        mechanisms={"x1": "linear"},
        columns={"x0": ceils.Column(special=[-99])},
        freeze_blanks=True,
    )
    row = data.head(1).assign(x0=0.0, x1=0.0, x19=np.nan)
    after = plan(explainer.explain(row, {"x1": "non_actionable"}))
    assert after["x0"] == pytest.approx(1, abs=0.011)
    assert np.isnan(after["x19"])


def test_a_what_if_may_not_break_a_fact():
    explainer = known(CARDS, lambda x: x["paid"], 6, constraints=["paid <= cards"])
    with pytest.raises(ceils.InputError, match="would break the condition 'paid <= cards'"):
        explainer.simulate(one(paid=1, cards=2), one(paid=2))


def test_the_way_out_names_the_constraint_that_binds_but_never_a_fact():
    policies, row = ["cards <= 3", "paid >= 0"], one(paid=1, cards=2)
    explainer = known(CARDS, lambda x: x["paid"], 6, constraints=["paid <= cards"])
    way = explainer.way_out(row, constraints=policies)
    assert (way.lifted, plan(way.plan)) == (("cards <= 3",), {"paid": 6, "cards": 6})
    way = explainer.way_out(row, {"cards": "immutable"})
    assert (way.lifted, way.plan.status.item()) == ((), "not_found")


def test_every_alternative_keeps_the_group():
    table = {**HOMES, "pay": [0, 1, 2]}
    model = lambda x: 2 * x["owns"] + x["pay"]  # noqa: E731
    explainer = known(table, model, 2, constraints=[group(HOMES)])
    ways = explainer.alternatives(one(owns=0, rents=1, lodges=0, pay=0)).counterfactual
    assert ways.to_numpy().tolist() == [[1, 0, 0, 0], [0, 1, 0, 2]]


def test_an_engine_that_cannot_steer_by_a_condition_is_judged_by_it():
    explainer = known(CARDS, lambda x: x["paid"], 6, constraints=["paid <= cards"])
    theirs = explainer.ex_post(one(paid=1, cards=2), one(paid=6, cards=2))
    assert theirs.broken_rules.item() == ("paid", "cards")
    rows = pd.DataFrame({"paid": [1, 1], "cards": [2, 8]})
    result = explainer.explain(rows, engine="wachter")
    found = result.counterfactual[result.status == "found"]
    assert 1 in found.index
    assert (found["paid"] <= found["cards"]).all()


@pytest.mark.parametrize("needed", ["line", "support"])
def test_a_move_within_a_group_has_no_part_that_the_plan_can_do_without(needed):
    table = {"line": ["a", "a", "b", "b"], "support": ["a", "b", "a", "b"]}
    explainer = known(table, lambda x: 1 * (x[needed] == "a"), 1, constraints=[group(table)])
    after = plan(explainer.explain(one(line="b", support="b")))
    assert after == {"line": "b", "support": "b", needed: "a"}

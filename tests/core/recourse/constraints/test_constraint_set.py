from dataclasses import dataclass

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.constraint_set import read_rules
from ceils_core.table.formula import Formula
from tests.helpers import known, one


@dataclass
class NoMoreThan(Constraint):
    """One feature never ends above another. It is all that a new constraint needs."""

    part: str
    whole: str

    def broken_by(self, room, rows, actions, values):
        return values[:, room.positions[self.part]] > values[:, room.positions[self.whole]]


def cards(size=11):
    return known({"paid": range(size), "cards": range(size)}, lambda t: t.paid, 6)


@pytest.mark.parametrize("size", [11, 101])
def test_a_new_constraint_binds_plans_and_alternatives(size):
    row, extra = one(paid=2, cards=4), {"constraints": [NoMoreThan("paid", "cards")]}
    assert cards(size).explain(row).counterfactual.iloc[0].tolist() == [6, 4]
    for ask in (cards(size).explain, cards(size).alternatives):
        assert ask(row, **extra).counterfactual.to_numpy().tolist() == [[6, 6]]


def test_an_engine_that_cannot_steer_by_a_constraint_is_still_judged_by_it():
    result = cards().explain(
        one(paid=2, cards=4), engine="wachter", constraints=[NoMoreThan("paid", "cards")]
    )
    assert result.status.item() == "not_found"


def test_a_way_out_keeps_a_constraint_and_so_does_its_closest_try():
    way = cards().way_out(
        one(paid=2, cards=4), {"cards": Rule(maximum=5)}, constraints=[NoMoreThan("paid", "cards")]
    )
    assert (way.closest_score, way.changes) == (5, {"cards": Rule(maximum=6)})


def test_what_is_no_constraint_is_refused():
    with pytest.raises(ceils.InputError, match="constraints must be a list"):
        cards().explain(one(paid=2, cards=4), constraints=[len])


def with_total():
    table = pd.DataFrame({"a": range(11), "b": [5, 0, 10, 3, 8, 1, 6, 9, 2, 7, 4]})
    return known(
        table.assign(total=table.a + table.b),
        lambda t: t.a,
        6,
        [("a", "total"), ("b", "total")],
        mechanisms={"total": Formula("a + b")},
    )


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("actionable", [6, 5, 11]),
        ("immutable", [6, 2, 8]),
        (Rule("decrease_only", bind_value=True), [6, 2, 8]),
        (Rule("increase_only", bind_value=True), [6, 5, 11]),
        (Rule(maximum=10), [6, 4, 10]),
    ],
)
def test_a_rule_on_a_formula_is_kept_by_acting_on_its_operands(rule, expected):
    result = with_total().explain(one(a=3, b=5, total=8), {"total": rule})
    assert result.counterfactual.iloc[0].tolist() == expected


def test_a_what_if_that_would_move_a_fixed_formula_is_refused_by_name():
    explainer, row, rules = with_total(), one(a=3, b=5, total=8), {"total": "immutable"}
    assert explainer.simulate(row, one(a=1, b=-1), rules).iloc[0].tolist() == [4, 4, 8]
    with pytest.raises(ceils.InputError, match="would move 'total', which is a formula"):
        explainer.simulate(row, one(a=1), rules)


@pytest.mark.parametrize("in_rule", [False, True])
@pytest.mark.parametrize(("push", "expected"), [(9, 10), (-9, 2)])
def test_a_knock_on_stops_at_the_last_whole_step_inside_a_bound(push, expected, in_rule):
    ends = {"minimum": 1.5, "maximum": 10.5}
    explainer = known(
        {"cause": range(21), "child": range(21)},
        lambda t: t.cause,
        19,
        [("cause", "child")],
        mechanisms={"child": lambda t: t.cause},
        columns={} if in_rule else {"child": ceils.Column(**ends)},
    )
    rules = {"child": Rule("non_actionable", **(ends if in_rule else {}))}
    row = one(cause=10, child=5)
    assert explainer.simulate(row, one(cause=push), rules).child.item() == expected
    assert explainer.explain(row, rules).counterfactual.child.item() == 10


def test_only_what_a_rule_states_is_put_into_words():
    explainer = known({"pay": range(30), "job": list("abc") * 10}, lambda t: t.pay, 20)
    rules = {"pay": Rule("increase_only", maximum=25), "job": Rule(levels=["B"])}
    constraints = read_rules(rules, explainer._fit)
    assert constraints.phrases("pay", str) == ["Can be raised, not lowered", "at most 25"]
    assert constraints.phrases("job", str) == ["Can be changed", "may become b"]

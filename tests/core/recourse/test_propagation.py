"""What-ifs on tiny models, worked out by hand."""

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core import Rule
from tests.helpers import known, one

RANGE = np.arange(21)


@pytest.fixture(scope="module")
def chain():
    """a -> b -> c, with b = 0.6 a and c = -2 b, all whole numbers from 0 to 20."""
    equations = {"b": lambda t: 0.6 * t["a"], "c": lambda t: -2 * t["b"]}
    columns = dict.fromkeys("abc", RANGE)
    return known(columns, lambda t: t["a"], 99, ["ab", "bc"], mechanisms=equations)


@pytest.mark.parametrize(
    ("actions", "rules", "expected"),
    [
        ({"a": 3}, {}, [8, 7, 6]),
        ({"a": 3, "b": -1}, {}, [8, 6, 8]),
        ({"a": 15, "c": 1}, {}, [20, 14, 1]),
        ({"a": 25.5}, {}, [30.5, 20, 0]),
        ({"a": 3}, {"b": "non_actionable"}, [8, 7, 6]),
        ({"a": 3}, {"b": "immutable"}, [8, 5, 10]),
        ({"a": 3}, {"b": Rule(maximum=6)}, [8, 6, 8]),
        ({"a": 15}, {"c": Rule(minimum=-5)}, [20, 14, -5]),
        ({"a": 3}, {"c": "increase_only"}, [8, 7, 6]),
        ({"a": 3}, {"c": Rule("increase_only", bind_value=True)}, [8, 7, 10]),
        ({"a": 3}, {"c": Rule("decrease_only", bind_value=True)}, [8, 7, 6]),
    ],
)
def test_numbers(chain, actions, rules, expected):
    assert chain.simulate(one(a=5, b=5, c=10), one(**actions), rules).iloc[0].tolist() == expected


@pytest.mark.parametrize(
    ("actions", "rules", "message"),
    [
        (one(b=1), {"b": "non_actionable"}, "'b' can't be acted on"),
        (one(a=1), {"c": Rule("immutable", freeze_ancestors=True)}, "'a' can't be acted on"),
        (one(z=1), {}, "'z' is not one of the features"),
        (one(a="much"), {}, "'a' must be a shift by a finite number; got 'much'"),
        (one(a=1).set_axis([7]), {}, "same index"),
    ],
)
def test_a_bad_action_is_refused(chain, actions, rules, message):
    with pytest.raises(ceils.InputError, match=message):
        chain.simulate(one(a=5, b=5, c=10), actions, rules)


def test_actions_are_matched_to_rows_by_index(chain):
    rows = pd.DataFrame({"a": [1, 2], "b": 5, "c": 10}, index=["p", "q"])
    after = chain.simulate(rows, pd.DataFrame({"a": [np.nan, 5]}, index=["q", "p"]))
    assert after["a"].to_dict() == {"p": 6, "q": 2}


@pytest.mark.parametrize(
    ("shift", "rules", "expected"),
    [
        # From p = 0.2, "yes" takes over when q / 1.2 > (1 - q) / 0.8, that is above q = 0.6.
        (7, {}, "no"),
        (9, {}, "yes"),
        (9, {"owns": Rule(levels=["no"])}, "no"),
        (9, {"owns": Rule("decrease_only", bind_value=True)}, "no"),
        (9, {"owns": Rule("increase_only", bind_value=True)}, "yes"),
    ],
)
def test_a_two_valued_child_follows_the_gumbel_max_rule(shift, rules, expected):
    columns = {"a": RANGE, "owns": np.where(RANGE > 9, "yes", "no")}
    equations = {"owns": lambda t: t["a"] / 20}
    explainer = known(columns, lambda t: t["a"], 99, [("a", "owns")], mechanisms=equations)
    assert explainer.simulate(one(a=4, owns="no"), one(a=shift), rules)["owns"].item() == expected


def test_an_ordered_child_moves_by_rank_and_stops_at_allowed_levels():
    grades = pd.Categorical.from_codes(RANGE % 4, ["poor", "fair", "good", "best"], ordered=True)
    equations = {"grade": lambda t: t["a"] / 3}
    columns = {"a": RANGE, "grade": grades}
    explainer = known(columns, lambda t: t["a"], 99, [("a", "grade")], mechanisms=equations)

    def after(rules=None, **actions):
        return explainer.simulate(one(a=0, grade="poor"), one(**actions), rules)["grade"].item()

    assert after(a=5) == "good"
    assert after(a=20) == "best"
    assert after(a=5, grade=-1) == "fair"
    assert after({"grade": Rule(levels=["fair", "best"])}, a=5) == "fair"
    assert after({"grade": Rule(maximum="good")}, a=20) == "good"
    with pytest.raises(ceils.InputError, match="past its levels"):
        after(grade=4)

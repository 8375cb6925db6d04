import numpy as np
import pandas as pd
import pytest

from ceils_core.analysis.guesses.codes import codes_in
from ceils_core.analysis.guesses.orders import order_guess
from ceils_core.analysis.guesses.survey import first_rule
from ceils_core.analysis.guesses.unused import unused_guess

NUMBERS = [20, 31, 44, 31, 57, 62, 25, 39, 48, 50, 33, 41, 29, 66]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["A1", "A2", "A3"], "an id"),
        ([7, 8, 9], "an id"),
        (["x", "x", None], "never varies"),
        (["2024-01-31", "2024-02-01", "2024-03-01"], "dates"),
        (["31/01/2024 10:00", "1/2/24", "3 Mar 2024"], "dates"),
        ([f"said that case {n} was fine" for n in range(150)], "free text"),
    ],
)
def test_columns_that_cannot_be_features(cells, reason):
    assert unused_guess(pd.Series(cells, name="x")).reason.startswith(reason)


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([*NUMBERS, -9], (-9,)),
        ([*NUMBERS, 999], (999,)),
        ([*NUMBERS, *[-7, -8] * 5, *[365243] * 5], (-8, -7, 365243)),
        ([*range(30), *[-1] * 40], (-1,)),
        ([*range(9), 96, 98, 98, 98], (96, 98)),
        ([*[0, 1] * 9, 666], (666,)),
        ([*NUMBERS, 20_000], ()),
        ([*NUMBERS, 98, 99], ()),
        ([-1, 0, 1, 0] * 9, ()),
        ([*range(-2, 20)] * 9, ()),
    ],
)
def test_codes(cells, codes):
    assert codes_in(pd.Series(cells)) == codes


@pytest.mark.parametrize(
    "order",
    [
        ("low", "Medium", "very_high"),
        ("primary", "secondary", "tertiary"),
        ("0", "1", "2", "3+"),
        ("< 100", "100 to 500", "500 to 1,000", ">= 1,000"),
    ],
)
def test_levels_are_ordered_by_what_they_say(order):
    assert order_guess(pd.Series(order[::-1], name="x")).order == order


@pytest.mark.parametrize("levels", [("a", "b", "c"), ("low", "high", "purple"), ("A11", "A12")])
def test_the_alphabet_gives_no_order(levels):
    assert order_guess(pd.Series(levels, name="x")) is None


@pytest.mark.parametrize(
    ("name", "mode", "pace"),
    [
        ("ApplicantAge", "clock", 1 / 12),
        ("months since last default", "clock", 1),
        ("YearsAtCompany", "clock", 1 / 12),
        ("age at first loan", "immutable", None),
        ("late payments in last 12 months", "immutable", None),
        ("CoapplicantIncome", "immutable", None),
        ("month", "immutable", None),
        ("duration", "immutable", None),
        ("annual_income", "increase_only", None),
        ("debt to income", "decrease_only", None),
        ("loan percent income", "non_actionable", None),
        ("hours per day", "non_actionable", None),
        ("mortgage", "non_actionable", None),
    ],
)
def test_names_give_meaning(name, mode, pace):
    rule = first_rule(pd.DataFrame({name: np.arange(20, 70), "campaign": 1}), name, "y")
    assert (rule.mode, rule.pace) == (mode, pace)

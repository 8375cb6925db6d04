"""Amounts whose names say which way a person could sensibly move them."""

import re
from collections.abc import Collection

import pandas as pd

from ceils_core.analysis.guesses.evidence import phrase, says
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.analysis.guesses.limits import one_way
from ceils_core.table.columns import is_numeric

DEBT = (
    r"debts?|dti|owed|burden|utili[sz]ation|(card|revolving|loan) balance"
    r"|balance (of|on) (\w+ )*(loans?|cards?)"
)
LOAN = r"(loan|credit|requested|funded) ?(amount|amnt|amt)|^amount( of (new )?loan)?( requested)?$"
# The words, what they name, whether it goes up, and the largest share of the row's own value.
LEVERS = (
    (DEBT, "a debt", False, "50%"),
    (LOAN, "a loan", False, "50%"),
    (
        r"income|(annual|monthly) inc|salary|wages?|earnings|(net|gross) pay",
        "an income",
        True,
        "25%",
    ),
    (r"savings?|down payment", "savings", True, None),
    (r"study ?(time|hours)|hours studied|exercise|attendance", "a good habit", True, None),
    (r"absences|alcohol (use|consumption)|cigarettes|cigs", "a bad habit", False, None),
)
RELATIVE = r"ratio|percent\w*|pct|share|to|of income|rate|hike|change|type|source|code|tax|term"
FEW_VALUES = 10  # So few may be the numbers of bands, in any order.


def lever_guess(cells: pd.Series, names: Collection[str]) -> Guess | None:
    name = cells.name
    if not is_numeric(cells) or cells.nunique() < 3 or _is_one_of_a_series(name, names):
        return None
    for words, what, up, share in LEVERS:
        if not says(name, words) or (what != "a debt" and says(name, RELATIVE)):
            continue
        if "habit" not in what and cells.max() <= FEW_VALUES and not (cells % 1).any():
            return None
        rule, limit = one_way(cells, up, share)
        reason = f"{what}, so {'up' if up else 'down'} only, {limit}"
        return Guess("lever", (name,), reason, rules={name: rule})
    return None


def _is_one_of_a_series(name: str, names: Collection[str]) -> bool:
    """Such as six months of debts, most of which are in the past."""
    stems = [re.sub(r"\d+", "#", phrase(x)) for x in (name, *names)]
    return "#" in stems[0] and stems[1:].count(stems[0]) > 1

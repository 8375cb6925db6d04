"""The equations behind the simulated samples. No row describes a real person."""

import numpy as np
import pandas as pd

from ceils_core.models.mechanisms import Equation
from ceils_core.types import Floats


def _income(row: pd.DataFrame) -> pd.Series:
    years = row["age"] - 20
    groups = 2500 * (row["gender"] == "male") + 4000 * (row["citizenship"] == "citizen")
    return 20_000 + 900 * years - 11 * years**2 + groups


def _rating(row: pd.DataFrame) -> pd.Series:
    """From 1, the best, to 10."""
    means = (row["income"] - 36_000) / 7000 + 0.2 * (row["seniority"] - 7)
    return 5.5 - means + (row["amount"] - 17_000) / 14_000


LOANS_EQUATIONS: dict[str, Equation] = {
    "income": _income,
    "seniority": lambda row: 1 + 0.28 * (row["age"] - 20),
    "instalments": lambda row: 14 + 60 * (1 - np.exp(-row["amount"] / 25_000)),
    "rating": _rating,
}
# The step, lowest and highest value that each is recorded with.
LOANS_GRIDS = {
    "income": (100, 9000, 90_000),
    "seniority": (1, 0, 40),
    "instalments": (6, 12, 96),
    "rating": (1, 1, 10),
}


def loans_approval(row: pd.DataFrame) -> pd.Series:
    """The probability that the simulated bank approves."""
    burden = 12 * row["amount"] / row["instalments"] / row["income"]
    log_odds = 0.2 - 0.9 * (row["rating"] - 5.5) - 7 * (burden - 0.14)
    return 1 / (1 + np.exp(-log_odds))


def simulate_loans(count: int, seed: int) -> pd.DataFrame:
    return draw_loans(count, seed)[0]


def draw_loans(count: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and the noise behind it, which no fit gets to see."""
    random, noise = np.random.default_rng(seed), pd.DataFrame()
    table = pd.DataFrame({"applicant": [f"L{number:04}" for number in range(1, count + 1)]})
    table["age"] = (20 + 51 * random.beta(1.8, 2.4, count)).astype(int)
    table["gender"] = random.choice(["female", "male"], count)
    table["citizenship"] = random.choice(["citizen", "non-citizen"], count, p=[0.8, 0.2])

    def add(name: str, spread: float) -> None:
        noise[name] = random.normal(0, spread, count)
        table[name] = _recorded(name, table, noise)

    add("income", spread=8000)
    add("seniority", spread=3)
    amounts = np.rint(random.lognormal(np.log(15_000), 0.55, count) / 500) * 500
    table["amount"] = amounts.clip(2000, 60_000).astype(int)
    add("instalments", spread=8)
    add("rating", spread=0.8)
    table["decision"] = np.where(random.random(count) < loans_approval(table), "approved", "denied")
    return table, noise


def carry_out_loans(
    rows: pd.DataFrame,
    noise: pd.DataFrame,
    shifts: pd.DataFrame | None = None,
    values: pd.DataFrame | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What truly becomes of rows that make `shifts` or reach `values`, and the actions it takes."""
    after, actions = rows.copy(), pd.DataFrame(index=rows.index)
    for name in ("age", "amount", *LOANS_EQUATIONS):
        own = _recorded(name, after, noise) if name in LOANS_EQUATIONS else rows[name]
        if shifts is not None:
            actions[name] = shifts[name]
        elif values is not None:
            actions[name] = (values[name] - own).fillna(0)
        after[name] = own + actions[name]
    return after, actions


def _recorded(name: str, table: pd.DataFrame, noise: pd.DataFrame) -> pd.Series:
    step, low, high = LOANS_GRIDS[name]
    exact = LOANS_EQUATIONS[name](table) + noise.loc[table.index, name]
    return (np.rint(exact / step) * step).clip(low, high).astype(int)


def simulate_synthetic(count: int, seed: int) -> pd.DataFrame:
    """The paper's equation 15."""
    random = np.random.default_rng(seed)
    x1 = random.normal(-1, 1, count)
    x2 = x1 + random.normal(5, 1, count)
    index = 3 * x2 - x1 + random.normal(0, 1, count)
    return pd.DataFrame({"X1": x1.round(3), "X2": x2.round(3), "Y": (index > np.median(index)) * 1})


def simulate_law(count: int, seed: int) -> pd.DataFrame:
    """Scores with the means, spreads and correlations of the LSAC study, in made-up groups."""
    random = np.random.default_rng(seed)
    race = random.choice(["group A", "group B", "group C"], count, p=[0.7, 0.18, 0.12])
    sex = random.choice(["female", "male"], count)
    advantage = np.select([race == "group A", race == "group B"], [0.3, -0.5], -1.0)
    male = np.where(sex == "male", 1, -1)
    lsat = 0.95 * advantage + 0.06 * male + random.normal(0, 0.88, count)
    gpa = 0.95 * advantage - 0.08 * male + random.normal(0, 0.88, count)
    grade = 0.22 * lsat + 0.15 * gpa + 0.1 * advantage + random.normal(0, 0.94, count)
    return pd.DataFrame(
        {
            "race": race,
            "sex": sex,
            "LSAT": np.rint(36.8 + 5.5 * lsat).clip(10, 48).astype(int),
            "GPA": (3.23 + 0.41 * gpa).clip(1.5, 4).round(2),
            "first-year grade": (0.1 + 0.93 * grade).round(2),
        }
    )


AGE = "age of applicant in years"
EDUCATION = "highest level of education"
CONTRACT = "type of employment contract"
EMPLOYED = "months with current employer"
INCOME = "gross monthly income"
STORE_CARDS = "number of store cards among open cards"
CARDS = "number of open credit cards"
LIMIT = "total limit across all cards"
PURCHASES = "card balance from purchases"
ADVANCES = "card balance from cash advances"
BALANCE = "total balance across all cards"
UTILISATION = "card utilisation in percent"
LOANS = "balance of existing personal loans"
REQUESTED = "amount of new loan requested"
REPAYMENTS = "total monthly debt repayments"
BURDEN = "repayments as percent of income"
SAVINGS = "total savings at all banks"
OLDEST = "months since oldest account was opened"
MISSED = "months since last missed payment"
SEARCHED = "months since last credit search"
ACCOUNT = "has a savings account with us"
STANDING_ORDER = "standing order into that account"
BILLS = ("pays bills by direct debit", "pays bills by bank transfer", "pays bills in cash")
NEVER_MISSED, NEVER_SEARCHED = -7, -8
SCHOOLING = {"school": 0, "college": 1, "university": 2}
CONTRACTS = {"temporary": 0, "permanent part-time": 1, "permanent full-time": 2}


def _monthly_income(row: pd.DataFrame) -> pd.Series:
    ranks = 350 * row[EDUCATION].map(SCHOOLING) + 300 * row[CONTRACT].map(CONTRACTS)
    return 1500 + ranks + 4 * row[EMPLOYED]


# Causes first. Each has the step that it is recorded with.
CREDIT_EQUATIONS: dict[str, tuple[Equation, float]] = {
    INCOME: (_monthly_income, 10),
    CARDS: (lambda row: 1 + row[STORE_CARDS], 1),
    LIMIT: (lambda row: 3500 + 900 * row[CARDS], 100),
    BALANCE: (lambda row: row[PURCHASES] + row[ADVANCES], 50),
    UTILISATION: (lambda row: 100 * row[BALANCE] / row[LIMIT], 1),
    REPAYMENTS: (lambda row: 0.04 * row[BALANCE] + 0.03 * row[LOANS] + 0.025 * row[REQUESTED], 1),
    BURDEN: (lambda row: 100 * row[REPAYMENTS] / row[INCOME], 0.1),
}


def credit_approval(row: pd.DataFrame) -> pd.Series:
    """The probability that the simulated lender approves. A code counts as a clean record."""
    debts = 0.13 * row[BURDEN] + 0.035 * row[UTILISATION] + 0.0012 * row[ADVANCES]
    record = (
        0.04 * row[MISSED].replace(NEVER_MISSED, 72)
        + 0.06 * row[SEARCHED].replace(NEVER_SEARCHED, 24)
        + 0.003 * row[OLDEST]
        + 0.006 * row[EMPLOYED]
    )
    habits = (
        0.3 * (row[ACCOUNT] == "yes")
        + 0.3 * (row[STANDING_ORDER] == "yes")
        + 0.3 * (row[BILLS[0]] - row[BILLS[2]])
        - 0.25 * row[STORE_CARDS]
    )
    means = 0.0002 * row[SAVINGS] + 0.3 * row[CONTRACT].map(CONTRACTS)
    return 1 / (1 + np.exp(debts - record - habits - means + 0.6))


def draw_credit(count: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and the noise behind it, which no fit gets to see."""
    random = np.random.default_rng(seed)

    def amounts(most: float, step: int, share_with_any: float = 1.0) -> Floats:
        drawn = np.rint(most * random.beta(1.6, 3, count) / step) * step
        return drawn * (random.random(count) < share_with_any)

    table = pd.DataFrame({"applicant": [f"C{number:04}" for number in range(1, count + 1)]})
    table[AGE] = 21 + amounts(48, 1)
    adult_months = 12 * (table[AGE] - 18)
    table["region of residence"] = random.choice(["north", "south", "east", "west"], count)
    table[EDUCATION] = random.choice(list(SCHOOLING), count, p=[0.4, 0.3, 0.3])
    table[CONTRACT] = random.choice(list(CONTRACTS), count, p=[0.2, 0.2, 0.6])
    table[EMPLOYED] = np.rint(adult_months * random.beta(1.2, 5, count))
    table[OLDEST] = np.rint(adult_months * random.beta(4, 3, count))
    missed = np.minimum(1 + amounts(80, 1), table[OLDEST])
    table[MISSED] = np.where(random.random(count) < 0.55, missed, NEVER_MISSED)
    table[SEARCHED] = np.where(random.random(count) < 0.8, amounts(48, 1), NEVER_SEARCHED)
    table[STORE_CARDS] = random.binomial(3, 0.25, count)
    table[PURCHASES], table[ADVANCES] = amounts(5000, 50), amounts(1500, 50, 0.35)
    table[LOANS], table[REQUESTED] = amounts(16_000, 50, 0.6), 2000 + amounts(22_000, 500)
    table[SAVINGS] = amounts(12_000, 50, 0.85)
    saving = random.choice(["no account", "no", "yes"], count, p=[0.45, 0.3, 0.25])
    table[ACCOUNT], table[STANDING_ORDER] = np.where(saving == "no account", "no", "yes"), saving
    table[list(BILLS)] = random.multinomial(1, [0.5, 0.35, 0.15], count)
    noise = pd.DataFrame(0.0, table.index, list(CREDIT_EQUATIONS))
    noise[INCOME], noise[LIMIT] = random.gamma(3, 250, count), random.gamma(3, 500, count)
    noise[CARDS], noise[REPAYMENTS] = random.poisson(1, count), random.gamma(4, 10, count)
    table = carry_out_credit(table, noise)
    approved = random.random(count) < credit_approval(table)
    table["decision"] = np.where(approved, "approved", "denied")
    whole = table.select_dtypes("number").columns.drop(BURDEN)
    return table.astype(dict.fromkeys(whole, int)), noise


def carry_out_credit(
    rows: pd.DataFrame, noise: pd.DataFrame, shifts: pd.DataFrame | None = None
) -> pd.DataFrame:
    """What truly follows in rows whose other features have their final values already.

    `shifts` holds the actions on features that have an equation.
    """
    after = rows.copy()
    for name, (equation, step) in CREDIT_EQUATIONS.items():
        exact = equation(after) + noise.loc[rows.index, name]
        after[name] = exact.round(1) if step < 1 else np.rint(exact / step) * step
        if shifts is not None and name in shifts:
            after[name] += shifts[name]
    return after

"""The equations behind the simulated samples. No row describes a real person."""

import numpy as np
import pandas as pd

from ceils_core.models.mechanisms import Equation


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

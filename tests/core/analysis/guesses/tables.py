"""Simulated tables that look like well-known ones."""

import numpy as np
import pandas as pd


def credit(count=1500, seed=0):
    random = np.random.default_rng(seed)
    home, saved = random.choice(3, count, p=[0.5, 0.4, 0.1]), random.exponential(400, count)
    car, cards = random.choice(["yes", "no"], count), random.poisson(4, count)
    income, debt = random.integers(200, 900, count) * 100, random.integers(10, 300, count) * 100
    table = pd.DataFrame(
        {
            "customer id": random.permutation(count) + 1000,
            "age": random.integers(20, 70, count),
            "MonthsSinceLate": np.where(
                random.random(count) < 0.3, -7, random.integers(0, 80, count)
            ),
            **{name: 1 * (home == n) for n, name in enumerate(["owns", "rents", "lodges"])},
            "over 100": 1 * (saved > 100),
            "over 500": 1 * (saved > 500),
            "car": car,
            "insured": np.where(car == "no", "no car", random.choice(["yes", "no"], count)),
            "cards": cards,
            "cards on time": random.binomial(cards, 0.7),
            "income": income,
            "debt": debt,
            "burden": (100 * debt / income).round(1),
            "Education": random.choice(["Graduate", "Not Graduate"], count),
        }
    )
    merit = (
        (home == 0)
        + table["over 500"]
        + (table["insured"] == "yes")
        + (table["Education"] == "Graduate")
        + 0.3 * (2 * table["cards on time"] - cards)
        - table["burden"] / 20
    )
    table.insert(0, "BAD", 1 * (merit + random.logistic(size=count) < 0))
    return table


def pupils(count=400, seed=0):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "sex": random.choice(["F", "M"], count),
            **{x: random.choice(["teacher", "health", "other"], count) for x in ("Mjob", "Fjob")},
            "nursery": random.choice(["yes", "no"], count),
            "failures": random.poisson(0.5, count),
            "studytime": random.integers(1, 5, count),
            "absences": random.poisson(6, count),
            "zork": random.integers(1, 6, count),
        }
    )
    # As can happen by confounding, the absurd moves are the ones that pay.
    merit = 3 * (table["Mjob"] == "health") + 3 * (table["nursery"] == "no") - table["failures"]
    merit += table["studytime"] + table["absences"] / 2 - table["zork"]
    return table.assign(**{f"G{n}": (merit + random.normal(4, 2, count)).round() for n in (1, 3)})


def noise(count, seed):
    """Independent columns, of the shapes that come closest to showing structure by chance."""
    random = np.random.default_rng(seed)
    shapes = [
        lambda: 1 * (random.random(count) < random.choice([0.01, 0.05, 0.3, 0.97])),
        lambda: random.choice(list("abcd"), count, p=[0.85, 0.1, 0.04, 0.01]),
        lambda: random.poisson(random.choice([0.05, 0.5, 3, 12, 40]), count),
        lambda: random.normal(random.choice([3, 8, 50]), random.choice([1.5, 15]), count).round(),
        lambda: random.lognormal(random.choice([0, 3]), 1.2, count).round(random.choice(3)),
        lambda: np.where(random.random(count) < 0.6, np.nan, random.integers(0, 9, count)),
    ]
    table = pd.DataFrame({f"x{n}": shapes[n % len(shapes)]() for n in range(36)})
    return table.assign(approved=random.choice(["yes", "no"], count))

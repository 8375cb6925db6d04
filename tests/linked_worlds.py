"""Small seeded problems that mix every kind of constraint, solved by trying every plan.

The oracle is plain Python on whole numbers, and shares no code with the product.
"""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

import ceils_core as ceils
from tests.helpers import graph_of

HOMES = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
HOME, JOBS, CODE = ["owns", "rents", "lodges"], ["none", "shop", "desk"], 3
RANGES = {"age": (0, 4), "since": (0, 6), "cards": (0, 5), "paid": (0, 5), "pay": (0, 5)}
# Each condition, with how far a row is from meeting it.
CONDITIONS = {
    "paid <= cards": lambda x, was: max(x["paid"] - x["cards"], 0),
    "cards + pay <= 7": lambda x, was: max(x["cards"] + x["pay"] - 7, 0),
    "not owns or pay >= 3": lambda x, was: min(x["owns"], max(3 - x["pay"], 0)),
    "job != 'none' or pay <= 1": lambda x, was: min(x["job"] == "none", max(x["pay"] - 1, 0)),
    "abs(cards - before(cards)) <= 2": lambda x, was: max(abs(x["cards"] - was["cards"]) - 2, 0),
    "cards * pay <= 12": lambda x, was: max(x["cards"] * x["pay"] - 12, 0),
    "paid - before(paid) == cards - before(cards)": lambda x, was: abs(
        x["paid"] - was["paid"] - x["cards"] + was["cards"]
    ),
    "total <= 8": lambda x, was: max(x["total"] - 8, 0),
}


@dataclass
class LinkedWorld:
    seed: int

    def __post_init__(self):
        random = np.random.default_rng(self.seed)
        data = pd.DataFrame({x: random.integers(a, b + 1, 60) for x, (a, b) in RANGES.items()})
        data.loc[:1, list(RANGES)] = list(zip(*RANGES.values(), strict=True))
        data[HOME] = np.array(HOMES)[np.arange(60) % 3]
        data["job"], data["total"] = random.choice(JOBS, 60), data["cards"] + data["pay"]
        data.loc[2:4, "job"] = JOBS
        self.data, self.codes = data, [CODE] * (random.random() < 0.5)
        self.weights = {x: random.normal() for x in [*RANGES, *HOME, "total"]}
        self.weights |= {"since": abs(self.weights["since"]) / 2, "paid": abs(self.weights["paid"])}
        self.bonus = dict(zip(JOBS, random.normal(size=3), strict=True))
        self.twist = random.normal(0, 0.15)
        self.bound = float(np.quantile(self.model(data), 0.8)) + 1e-7
        self.slope = int(random.integers(-1, 2))
        self.conditions = list(random.choice(list(CONDITIONS), random.integers(1, 4), False))
        self.paces = {"age": Fraction(1, 3), "since": Fraction(1)}
        for name in ("cards", "pay", "job", "owns"):
            if random.random() < 0.4:
                self.paces[name] = Fraction(1, int(random.integers(1, 4)))
        self.efforts = {x: float(random.choice([0.5, 1, 2])) for x in data if x != "job"}
        self.job_efforts = dict(zip(JOBS, random.choice([0.3, 1, 2], 3).tolist(), strict=True))
        self.modes = {
            "cards": random.choice(["actionable", "increase_only"]),
            "paid": "actionable",
            "pay": random.choice(["actionable", "non_actionable", "increase_only"]),
        }
        self.share = random.choice([None, 50, 100])
        self.options = {
            "horizon": int(random.integers(2, 7)),
            "month_cost": float(random.choice([0.05, 0.3])),
            "max_actions": random.choice([None, None, 2, 3]),
            "cost": random.choice(["l1", "l1", "percentile"]),
        }

    def model(self, x):
        bonus = x["job"].map(self.bonus) if isinstance(x, pd.DataFrame) else self.bonus[x["job"]]
        line = sum(weight * x[name] for name, weight in self.weights.items())
        return line + bonus + self.twist * x["cards"] * x["since"]

    def explain(self, rows):
        explainer = ceils.fit(
            self.data,
            graph_of(self.data, [("age", "pay"), ("owns", "pay")]),
            desired=ceils.AtLeast(self.bound),
            model=self.model,
            mechanisms={
                "pay": lambda x: x["age"] + self.slope * x["owns"],
                "total": ceils.Formula("cards + pay"),
            },
            columns={"paid": ceils.Column(special=self.codes)},
            constraints=[ceils.Together(HOME), *self.conditions[:1]],
        )
        rules = {
            name: ceils.Rule(
                "clock" if name in ("age", "since") else self.modes.get(name, "actionable"),
                pace=float(self.paces[name]) if name in self.paces else None,
                effort=self.job_efforts if name == "job" else self.efforts[name],
                max_decrease=f"{self.share}%" if name == "cards" and self.share else None,
                max_increase=3 if name == "paid" else None,
            )
            for name in self.data
        }
        return explainer.explain(rows, rules, constraints=self.conditions[1:], **self.options)

    def plans(self, was):
        """The cost of every legal plan that works, by its final values."""
        prices = {x: self._prices(x, was[x]) for x in ("cards", "paid", "pay")}
        totals, found = (self.data["total"].min(), self.data["total"].max()), {}
        allowance = {text: CONDITIONS[text](was, was) for text in self.conditions}
        for months, home, job, cards, paid, pay in itertools.product(
            range(self.options["horizon"] + 1), HOMES, JOBS, *prices.values()
        ):
            x = {"job": job, "cards": was["cards"] + cards, "paid": was["paid"] + paid}
            x |= dict(zip(HOME, home, strict=True))
            for clock in ("age", "since"):
                x[clock] = min(
                    was[clock] + math.floor(months * self.paces[clock]), RANGES[clock][1]
                )
            follows = x["age"] - was["age"] + self.slope * (x["owns"] - was["owns"])
            x["pay"] = min(max(was["pay"] + follows, 0), 5) + pay
            x["total"] = x["cards"] + x["pay"]
            if not (0 <= x["pay"] <= 5 and totals[0] <= x["total"] <= totals[1]):
                continue
            if self.model(x) < self.bound or any(
                CONDITIONS[text](x, was) > allowed
                for text, allowed in allowance.items()
                if not ("paid" in text and was["paid"] in self.codes)
            ):
                continue
            sizes = {"cards": abs(cards), "pay": abs(pay), "paid": abs(paid)}
            sizes |= {name: x[name] != was[name] for name in ("job", *HOME)}
            needed = max(math.ceil(sizes[y] / self.paces.get(y, math.inf)) for y in sizes)
            level = 0.5 if self.options["cost"] == "percentile" else 1
            parts = [prices["cards"][cards], prices["paid"][paid], prices["pay"][pay]]
            parts += [level * self.job_efforts[job] * sizes["job"]]
            parts += [level * max(self.efforts[name] * sizes[name] for name in HOME)]
            count = sum(map(bool, parts)) + (months > needed)
            if needed <= months and count <= (self.options["max_actions"] or 99):
                key, cost = self.key(x), sum(parts) + self.options["month_cost"] * months
                found[key] = min(found.get(key, (math.inf, 0)), (cost, months))
        return found

    def key(self, values):
        return tuple(values[name] for name in self.data)

    def _prices(self, name, own):
        """What each allowed action on a number costs."""
        cells = self.data[name][~self.data[name].isin(self.codes * (name == "paid"))]
        shifts = range(-5, 6) if name == "pay" else range(-own, 6 - own)
        lowest = 0 if self.modes[name] == "increase_only" else -9
        if name == "cards" and self.share:
            lowest = max(lowest, -own * self.share / 100)
        shifts = [x for x in shifts if x >= lowest]
        if name == "paid":
            shifts = [x for x in shifts if x <= 3 and own + x not in self.codes]
        if self.modes[name] == "non_actionable" or (name == "paid" and own in self.codes):
            shifts = [0]

        def rank(value):
            inside = min(max(value, 0), 5)
            return (cells < inside).mean() + (cells == inside).mean() / 2 + (value - inside) / 5

        is_percentile = self.options["cost"] == "percentile"
        return {
            x: self.efforts[name]
            * (abs(rank(own + x) - rank(own)) if is_percentile else abs(x) / cells.std())
            for x in shifts
        }

    def outcomes(self, count):
        """For some denied rows: our plan's cost, the least there is, and whether ours is legal."""
        rows = self.data[self.model(self.data) < self.bound].tail(count)
        result = self.explain(rows)
        for index, was in rows.to_dict("index").items():
            plans, ours = self.plans(was), result.cost[index]
            least = min((cost for cost, _ in plans.values()), default=math.nan)
            own = plans.get(self.key(result.counterfactual.loc[index]), (math.nan, None))
            is_legal = math.isnan(ours) or (
                math.isclose(ours, own[0]) and result.months[index] == own[1]
            )
            yield ours, least, is_legal, result.exhaustive[index]

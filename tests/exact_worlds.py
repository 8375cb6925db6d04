"""Small problems made to sit on every edge, with the semantics written out again in fractions.

Knock-ons fall on half steps, bounds lie between steps, and the goal is a score that can be met
exactly. The product works in floating point, so any disagreement about rounding shows.
"""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pandas as pd

import ceils_core as ceils
from tests.helpers import graph_of

TENTH = Fraction(1, 10)
LEVELS = {"ordered": list("dcba"), "two": ["no", "yes"], "unordered": list("pqr")}
STEPS = {"tenths": TENTH, "whole": 1, "ordered": 1}
SIZE = 5


@dataclass
class Variable:
    """Its values are handled as codes: a number itself, or a level's position."""

    name: str
    kind: str
    effects: dict
    weight: Fraction
    rule: ceils.Rule
    low: Fraction
    high: Fraction

    @property
    def step(self):
        return Fraction(STEPS.get(self.kind, 1))

    @property
    def size(self):
        return len(LEVELS.get(self.kind, range(SIZE)))

    def cell(self, code):
        return LEVELS[self.kind][int(code)] if self.kind in LEVELS else float(code)

    def codes(self, cells):
        if self.kind in LEVELS:
            return cells.astype(object).map(LEVELS[self.kind].index).to_numpy(dtype=float)
        return cells.to_numpy(dtype=float)


class ExactWorld:
    def __init__(self, seed):
        random, self.variables = np.random.default_rng(seed), {}
        for j in range(random.integers(2, 4)):
            self.variables[f"x{j}"] = self._draw(f"x{j}", random)
        columns = {
            name: [x.step * int(n) for n in random.permutation(np.arange(60) % x.size)]
            for name, x in self.variables.items()
        }
        self.rows = [
            dict(zip(columns, x, strict=True)) for x in zip(*columns.values(), strict=True)
        ]
        self.data = pd.DataFrame(
            {name: [x.cell(code) for code in columns[name]] for name, x in self.variables.items()}
        )
        self.bound = sorted(map(self.points, self.rows))[random.integers(30, 58)]
        self.rules = {name: x.rule for name, x in self.variables.items()}
        self.explainer = self._fit()

    def _draw(self, name, random):
        kind = str(random.choice([*STEPS, "whole", "two", "unordered"]))
        step, top = Fraction(STEPS.get(kind, 1)), len(LEVELS.get(kind, range(SIZE))) - 1
        effects = {
            cause: Fraction(int(random.choice([-3, -1, 1, 2, 3, 5])), 2) * step / other.step
            for cause, other in self.variables.items()
            if random.random() < 0.8
        }
        modes = ["actionable"] + ["increase_only"] * (kind != "unordered")
        mode = str(random.choice(modes + ["non_actionable"] * 2 * bool(effects)))
        low, high, ends = Fraction(0), top * step, {}
        if kind not in LEVELS and random.random() < 0.5:
            low, high = (step * Fraction(int(random.integers(*x)), 2) for x in ((-2, 3), (5, 11)))
            ends = {"minimum": float(low), "maximum": float(high)}
        rule = ceils.Rule(mode, effort=random.uniform(0.5, 2), **ends)
        weight = TENTH * int(random.choice([-7, -1, 1, 3, 7]))
        return Variable(name, kind, effects, weight, rule, low, high)

    def _fit(self):
        variables = self.variables

        def weighted(weights, table):
            return sum(float(w) * variables[x].codes(table[x]) for x, w in weights.items())

        mechanisms = {
            name: (lambda parents, x=x: weighted(x.effects, parents))
            if x.kind in STEPS
            else "linear"
            for name, x in variables.items()
            if x.effects
        }
        # A category's equation must be fitted, so the data is made to have one.
        data = self.data.copy()
        for name, x in variables.items():
            if x.effects and x.kind not in STEPS:
                noise = np.random.default_rng(0).normal(0, 0.5, len(data))
                ranks = (weighted(x.effects, data) + noise).argsort().argsort()
                data[name] = [x.cell(rank * x.size // len(data)) for rank in ranks]
        columns = {
            name: ceils.Column(order=LEVELS["ordered"])
            if x.kind == "ordered"
            else ceils.Column(step=float(x.step))
            for name, x in variables.items()
            if x.kind in STEPS
        }
        return ceils.fit(
            data,
            graph_of(variables, [(c, name) for name, x in variables.items() for c in x.effects]),
            desired=ceils.AtLeast(float(self.bound)),
            model=lambda table: weighted({n: x.weight for n, x in variables.items()}, table),
            mechanisms=mechanisms,
            columns=columns,
        )

    def points(self, codes):
        return sum(x.weight * self._held(name, codes) for name, x in self.variables.items())

    def _held(self, name, codes):
        """A rank that an unrounded knock-on has pushed off its scale is read as the last level."""
        x = self.variables[name]
        return min(max(codes[name], 0), x.size - 1) if x.kind == "ordered" else codes[name]

    def _follow(self, x, before, now, rounded):
        own = before[x.name]
        if all(before[cause] == now[cause] for cause in x.effects):
            return own
        if x.kind not in STEPS:
            predict = self.explainer._fit.causal.mechanisms[x.name].predict
            p, q = predict(np.array([[float(y[c]) for c in x.effects] for y in (before, now)]))
            ratios = [q[k] / (p[k] if k == own else 1 + p[k]) for k in range(x.size)]
            return Fraction(int(np.argmax(ratios)))
        steps = sum(w * (self._held(c, now) - before[c]) for c, w in x.effects.items()) / x.step
        steps = round(steps) if rounded or x.kind == "ordered" else steps
        down, up = math.ceil((x.low - own) / x.step), math.floor((x.high - own) / x.step)
        return own + min(max(steps, min(down, 0)), max(up, 0)) * x.step

    def _cost(self, before, actions):
        """Infinite unless these actions are allowed and reach the goal."""
        after, unrounded, cost = {}, {}, 0.0
        for x, action in zip(self.variables.values(), actions, strict=True):
            own, start = before[x.name], self._follow(x, before, after, True)
            loose = self._follow(x, before, unrounded, False)
            if x.kind in STEPS:
                after[x.name], unrounded[x.name] = start + action, loose + action
                spread = x.codes(self.data[x.name]).std(ddof=1)
                cost += x.rule.effort * abs(action) / spread
            elif action in (None, start):
                after[x.name], unrounded[x.name] = start, loose
            else:
                after[x.name] = unrounded[x.name] = action
                cost += x.rule.effort
            lowered = x.rule.mode == "increase_only" and after[x.name] < start
            if lowered or not min(own, x.low) <= after[x.name] <= max(own, x.high):
                return math.inf
        return cost if min(self.points(after), self.points(unrounded)) >= self.bound else math.inf

    def cheapest(self, before):
        """By brute force over every action. NaN if none works."""

        def actions(x):
            acts = x.rule.mode != "non_actionable"
            if x.kind not in STEPS:
                return [None, *range(x.size * acts)]
            return [x.step * n for n in range(-(SIZE + 1) * acts, (SIZE + 1) * acts + 1)]

        choices = itertools.product(*map(actions, self.variables.values()))
        least = min(self._cost(before, choice) for choice in choices)
        return least if least < math.inf else math.nan

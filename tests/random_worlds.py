"""Random graphs, column kinds and rules, with the semantics written out again one row at a time."""

import itertools
import math
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_core.recourse.constraints.rules import FROZEN, MODES, ONE_WAY

TIMELESS = [mode for mode in MODES if mode != "clock"]
LEVELS = {"two": ["no", "yes"], "ordered": list("dcba"), "unordered": ["p", "q", "r"]}
STEPS = {"number": 0.5, "whole": 1, "ordered": 1}


@dataclass
class RandomWorld:
    """Values are handled as codes: a number itself, or a level's position."""

    kinds: dict
    sizes: dict
    effects: dict
    weights: dict
    rules: dict
    data: pd.DataFrame
    bound: float = 0.0

    @classmethod
    def draw(cls, seed, most_features, size):
        random = np.random.default_rng(seed)
        names = [f"x{j}" for j in range(random.integers(1, most_features + 1))]
        kinds = {name: str(random.choice([*LEVELS, "number", "whole"])) for name in names}
        sizes = {name: len(LEVELS.get(kind, range(size))) for name, kind in kinds.items()}
        effects = {
            name: {cause: random.normal(0, 0.7) for cause in names[:j] if random.random() < 0.5}
            for j, name in enumerate(names)
        }
        world = cls(kinds, sizes, effects, {}, {}, pd.DataFrame())
        for name in names:
            codes = random.permutation(np.arange(60) % sizes[name]) * STEPS.get(kinds[name], 1)
            world.data[name] = [world.label(name, code) for code in codes]
            world.weights[name] = random.normal(0, 3 / sizes[name]), random.normal(0, 0.3)
            world.rules[name] = world.draw_rule(name, random)
            if kinds[name] == "ordered":
                world.data[name] = pd.Categorical(world.data[name], LEVELS["ordered"], ordered=True)
        world.bound = float(np.quantile(world.model(world.data), 0.7)) + 1e-4
        return world

    def draw_rule(self, name, random):
        kind, top = self.kinds[name], (self.sizes[name] - 1) * STEPS.get(self.kinds[name], 1)
        modes = [mode for mode in TIMELESS if kind != "unordered" or mode not in ONE_WAY]
        mode = str(random.choice([*modes, "actionable", "actionable"]))
        options = {"effort": random.uniform(0.5, 2)}
        options["bind_value"] = mode in ONE_WAY and random.random() < 0.5
        options["freeze_ancestors"] = mode == "immutable" and random.random() < 0.3
        if kind in LEVELS and random.random() < 0.3:
            options["levels"] = [level for level in LEVELS[kind] if random.random() < 0.6]
        elif kind not in LEVELS and random.random() < 0.4:
            ends = np.sort(random.integers(-1, top + 2, 2))
            options |= {"minimum": ends[0], "maximum": ends[1]}
        return ceils.Rule(mode, **options)

    def label(self, name, code):
        return LEVELS[self.kinds[name]][int(code)] if self.kinds[name] in LEVELS else code

    def codes(self, table):
        return {
            name: cells.astype(object).map(LEVELS[self.kinds[name]].index).to_numpy(dtype=float)
            if self.kinds[name] in LEVELS
            else cells.to_numpy(dtype=float)
            for name, cells in table.items()
        }

    def points(self, codes):
        return sum(
            a * codes[name] + b * np.sin(codes[name]) for name, (a, b) in self.weights.items()
        )

    def model(self, table):
        return self.points(self.codes(table))

    def equation(self, name, codes):
        pull = sum(weight * (codes[cause] - 1) for cause, weight in self.effects[name].items())
        return 1 / (1 + np.exp(-np.clip(pull, -8, 8))) if self.kinds[name] == "two" else pull

    @property
    def graph(self):
        return nx.DiGraph({name: list(causes) for name, causes in self.effects.items()}).reverse()

    def explainer(self):
        mechanisms = {
            name: "linear"
            if self.kinds[name] == "unordered"
            else lambda parents, name=name: self.equation(name, self.codes(parents))
            for name, causes in self.effects.items()
            if causes
        }
        columns = {
            name: ceils.Column(step=STEPS[kind])
            for name, kind in self.kinds.items()
            if kind not in LEVELS
        }
        return ceils.fit(
            self.data.assign(y=0),
            self.graph,
            target="y",
            desired=ceils.AtLeast(self.bound),
            model=self.model,
            mechanisms=mechanisms,
            columns=columns,
        )

    def mode(self, name):
        below = nx.descendants(self.graph, name)
        frozen = any(self.rules[other].freeze_ancestors for other in below)
        return "immutable" if frozen else self.rules[name].mode

    def may_end_at(self, name, own):
        rule, step = self.rules[name], STEPS.get(self.kinds[name], 1)
        low = min(own, 0 if rule.minimum is None else rule.minimum)
        high = max(own, (self.sizes[name] - 1) * step if rule.maximum is None else rule.maximum)
        ends = np.arange(low, high + step / 2, step).tolist()
        return [
            x for x in ends if x == own or rule.levels is None or self.label(name, x) in rule.levels
        ]

    def follow(self, name, mode, before, now, rounded):
        """Where a feature stands after the knock-on effect, before any action."""
        own, rule = before[name], self.rules[name]
        if mode == "immutable" or all(before[cause] == now[cause] for cause in self.effects[name]):
            return own
        p, q = self.equation(name, before), self.equation(name, now)
        ends = self.may_end_at(name, own)
        if rule.bind_value:
            ends = [x for x in ends if (x >= own if mode == "increase_only" else x <= own)]
        if self.kinds[name] == "two":
            p, q = (p, q) if own == 0 else (1 - p, 1 - q)
            return 1 - own if q / (1 + p) > (1 - q) / (1 - p) and 1 - own in ends else own
        if not rounded and self.kinds[name] != "ordered":
            return min(max(own + q - p, ends[0]), ends[-1])
        step = STEPS[self.kinds[name]]
        aim = own + round((q - p) / step) * step
        return min(
            (x for x in ends if min(own, aim) <= x <= max(own, aim)), key=lambda x: abs(x - aim)
        )

    def cheapest(self, before):
        """The least cost, or NaN if nothing works."""
        return min((sum(costs.values()) for costs in self.plans(before)), default=math.nan)

    def plans(self, before):
        return [costs for costs, points in self.moves(before) if points >= self.bound]

    def moves(self, before):
        """Brute force over every final value. Each move's cost by feature, and its points."""
        modes = {name: self.mode(name) for name in self.kinds}
        scales = {name: codes.std(ddof=1) for name, codes in self.codes(self.data).items()}
        for ends in itertools.product(*(self.may_end_at(n, own) for n, own in before.items())):
            after, unrounded, costs = dict(zip(before, ends, strict=True)), {}, {}
            for name, mode in modes.items():
                action = after[name] - self.follow(name, mode, before, after, True)
                wrong_way = (
                    action < 0
                    if mode == "increase_only"
                    else mode == "decrease_only" and action > 0
                )
                if wrong_way or (action and mode in FROZEN):
                    break
                followed = self.follow(name, mode, before, unrounded, False)
                if self.kinds[name] in STEPS:
                    size, unrounded[name] = abs(action) / scales[name], followed + action
                else:
                    size, unrounded[name] = 1, after[name] if action else followed
                if action:
                    costs[name] = self.rules[name].effort * size
            else:
                yield costs, min(self.points(after), self.points(unrounded))

    def with_known_equations(self):
        """An unordered child's equation would be fitted, and so unknown to the brute force."""
        for name, kind in self.kinds.items():
            if kind == "unordered":
                self.effects[name] = {}
        return self

    def denied(self, count):
        """Each row as a table of its own, and as codes."""
        rows = self.data[self.model(self.data) < self.bound].head(count)
        codes = pd.DataFrame(self.codes(rows)).to_dict("records")
        return [(rows.iloc[[i]], before) for i, before in enumerate(codes)]

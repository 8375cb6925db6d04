"""Slow answers that share nothing with the native search: a dense grid and a linear program."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import linprog

import ceils_core as ceils
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats

GRID_POINTS = 60_000
ZOOMS = 3


class DenseSearch(Engine):
    """For a few numeric features: grids over everything, then ever closer ones."""

    def propose(self, problem: Problem) -> Proposal:
        actions = np.array([_dense_row(problem, row) for row in range(len(problem))])
        return Proposal(actions, actions.any(axis=1))


def _dense_row(problem: Problem, row: int) -> Floats:
    room, steps, follows = problem.room, problem.steps, problem.propagator.follows
    own, low, high = room.factual[row], room.low[row], room.high[row]
    down = np.where(follows, low - high, low - own) * room.may_lower
    up = np.where(follows, high - low, high - own) * room.may_raise
    points = int(GRID_POINTS ** (1 / np.count_nonzero(up - down)))
    best, best_cost = np.zeros(len(steps)), np.inf

    def scan(centre: Floats, radius: Floats, power: int = 1) -> None:
        nonlocal best, best_cost
        axes = []
        for j, step in enumerate(steps):
            ends = np.clip([-radius[j], radius[j]], down[j] - centre[j], up[j] - centre[j])
            first, last = np.sign(ends) * np.abs(ends) ** (1 / power)
            line = np.linspace(first, last, points)
            offsets = np.append(np.sign(line) * np.abs(line) ** power, [0, -centre[j]])
            axes.append(np.unique(np.rint((centre[j] + offsets) / step)) * step)
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(steps))
        grid = grid[problem.prices.simple(grid) < best_cost]
        if len(grid):
            flow, verdict = problem.judge(np.full(len(grid), row), grid)
            costs = np.where(verdict.success, problem.prices.simple(flow.actions), np.inf)
            if costs.min() < best_cost:
                best, best_cost = flow.actions[costs.argmin()], costs.min()

    origin = np.zeros(len(steps))
    scan(origin, up - down)
    scan(origin, up - down, power=3)
    if np.isfinite(best_cost):
        for _ in range(2):
            scan(origin, best_cost / problem.prices.simple.weights)
        for zoom in range(1, ZOOMS + 1):
            scan(best, best_cost / problem.prices.simple.weights / 5**zoom)
    return best


@dataclass(frozen=True)
class LinearCase:
    """A logistic model over bounded features, a quarter of which have linear causes."""

    data: pd.DataFrame
    explainer: ceils.Explainer
    rules: dict[str, ceils.Rule]
    weights: Floats
    effects: Floats

    def optimum(self, row: pd.Series) -> float:
        """The least cost with fractional steps allowed; NaN if the goal is out of reach."""
        names = list(self.rules)
        own, rules = row[names].to_numpy(dtype=float), self.rules.values()
        total = np.linalg.inv(np.eye(len(names)) - self.effects)
        both_ways = np.hstack([total, -total])
        price = np.array([rule.effort for rule in rules]) / self.data[names].std().to_numpy()
        room_up = np.maximum([rule.maximum for rule in rules], own) - own
        room_down = own - np.minimum([rule.minimum for rule in rules], own)
        raises = [(0, 0 if rule.mode == "decrease_only" else None) for rule in rules]
        lowers = [(0, 0 if rule.mode == "increase_only" else None) for rule in rules]
        solved = linprog(
            np.tile(price, 2),
            A_ub=np.vstack([-self.weights @ both_ways, both_ways, -both_ways]),
            b_ub=np.concatenate([[self.weights @ own - _cutoff(self.weights)], room_up, room_down]),
            bounds=raises + lowers,
        )
        return float(solved.fun) if solved.success else np.nan


def _cutoff(weights: Floats) -> float:
    return 1.5 * float(np.linalg.norm(weights))


def linear_case(width: int, seed: int) -> LinearCase:
    """Roots have tight bounds, so that plans need many of them. Children have wide ones, since
    a linear program can't express a knock-on effect that is cut at a bound."""
    random = np.random.default_rng(seed)
    names, roots = [f"x{j}" for j in range(width)], width * 3 // 4
    effects = np.zeros((width, width))
    for child in range(roots, width):
        effects[child, random.choice(roots, 2, replace=False)] = random.uniform(-0.6, 0.6, 2)
    values = random.uniform(-1, 1, (2000, width)) @ np.linalg.inv(np.eye(width) - effects).T
    weights = random.normal(size=width) * np.where(np.arange(width) < roots, 1, 0.3)
    data = pd.DataFrame(values, columns=names)

    def chance(rows: pd.DataFrame) -> Floats:
        odds: Floats = np.exp(rows[names].to_numpy() @ weights - _cutoff(weights))
        return odds / (1 + odds)

    data["y"] = np.arange(len(data)) % 2
    graph = nx.relabel_nodes(nx.DiGraph(effects.T), dict(enumerate(names)))
    equations = {
        names[j]: lambda parents, j=j: parents.to_numpy() @ effects[j, effects[j] != 0]
        for j in range(roots, width)
    }
    explainer = ceils.fit(data, graph, target="y", desired=1, model=chance, mechanisms=equations)
    modes = random.choice(
        ["actionable", "increase_only", "decrease_only"], width, p=[0.6, 0.2, 0.2]
    )
    rules = {
        name: ceils.Rule(
            modes[j],
            minimum=-0.8 if j < roots else -50,
            maximum=0.8 if j < roots else 50,
            effort=random.uniform(0.5, 2),
        )
        for j, name in enumerate(names)
    }
    return LinearCase(data, explainer, rules, weights, effects)

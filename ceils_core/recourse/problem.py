"""What an engine is asked to solve: the decision model seen from latent space (equation 8)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ceils_core.models.decision import DecisionModel
from ceils_core.models.goal import Goal
from ceils_core.recourse.costs import Cost
from ceils_core.recourse.propagation import Flow, World
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Verdict:
    """`slack` guides a search: it is about 0 at the goal and grows beyond it."""

    scores: Floats
    reached: Mask
    slack: Floats


@dataclass(frozen=True, eq=False)
class Problem:
    """`sides` says for each row of the world which side of the goal's cutoff it wants.

    `world` is where the search happens. In feature space it has no edges, and `causal_world` does.
    `others` holds the rows' columns outside the graph, and `examples` some rows of the data.
    `barred` marks, by row and feature, what may not be acted on although the rules allow it.
    """

    world: World
    causal_world: World
    model: DecisionModel
    others: pd.DataFrame | None
    goal: Goal
    sides: Floats
    margin: float
    cost: Cost
    max_actions: int
    barred: Mask
    examples: Floats
    example_scores: Floats

    @property
    def in_feature_space(self) -> bool:
        return self.world is not self.causal_world

    @cached_property
    def steps(self) -> Floats:
        return np.array([feature.step for feature in self.world.causal.features])

    @cached_property
    def _takes_fractions(self) -> Mask:
        return np.array(self.model.takes_fractions)

    def judge(self, rows: Indices, flow: Flow) -> Verdict:
        """A plan reaches the goal only if it also does with its knock-ons left unrounded."""
        verdict = self.judge_values(rows, flow.values)
        for j in self.world.causal.exact:
            value, world = flow.values[:, j], self.world
            verdict.reached[(value < world.low[rows, j]) | (value > world.high[rows, j])] = False
        fractional = self._takes_fractions
        doubtful = np.flatnonzero(verdict.reached & flow.rounded[:, fractional].any(axis=1))
        if len(doubtful):
            exact = self.world.propagate(
                rows[doubtful], flow.actions[doubtful], unrounded=self.model.takes_fractions
            )
            second = self.judge_values(rows[doubtful], exact.values)
            verdict.reached[doubtful] = second.reached
            verdict.slack[doubtful] = np.minimum(verdict.slack[doubtful], second.slack)
        if self.model.blur and len(reached := np.flatnonzero(verdict.reached)):
            verdict.reached[reached] = self._survives_blur(rows[reached], flow.values[reached])
        return verdict

    def _survives_blur(self, rows: Indices, values: Floats) -> Mask:
        """Whether the goal is still reached with the numbers a hair off, in four patterns."""
        features = self.world.causal.features
        sizes = (
            self.model.blur * (np.abs(values) + [x.std for x in features]) * self._takes_fractions
        )
        turns = (-1) ** np.cumsum(self._takes_fractions)
        nudged = np.vstack([values + sizes * way for way in (1, -1, turns, -turns)])
        return self.judge_values(np.tile(rows, 4), nudged).reached.reshape(4, -1).all(axis=0)

    def score(self, rows: Indices, values: Floats) -> Floats:
        others = None if self.others is None else self.others.iloc[rows]
        return self.model.score(self.world.with_blanks(rows, values), others)

    def judge_values(self, rows: Indices, values: Floats) -> Verdict:
        scores, sides = self.score(rows, values), self.sides[rows]
        reached = self.goal.clears(scores, sides, self.margin, self.model.tolerance)
        return Verdict(scores, reached, self.goal.slack(scores, sides, self.margin))


@dataclass(frozen=True, eq=False)
class Proposal:
    """An engine's actions for each row, which may fall short, and whether it tried all."""

    actions: Floats
    exhaustive: Mask

"""Rows, rules and options, checked once and then posed as problems."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ceils_core.models.decision import other_inputs
from ceils_core.models.fit import Fit
from ceils_core.models.goal import Goal
from ceils_core.recourse.constraints.rules import Limit
from ceils_core.recourse.costs import Cost
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import World
from ceils_core.recourse.uncertainty.worlds import RobustProblem, SampledWorlds
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Request:
    """`values` are the rows' features as the models see them, and `scores` the model's answers."""

    fit: Fit
    rows: pd.DataFrame
    values: Floats
    scores: Floats
    goal: Goal
    sides: Floats
    limits: tuple[Limit, ...]
    cost: Cost
    margin: float
    max_actions: int
    holds: float | None
    space: str

    @property
    def already(self) -> Mask:
        return self.goal.clears(self.scores, self.sides)

    @property
    def pending(self) -> Indices:
        """The rows that need a plan."""
        return np.flatnonzero(~self.already & ~np.isnan(self.scores))

    def blank_plans(self) -> Plans:
        factual = self.rows[list(self.fit.causal.positions)].copy()
        return Plans(self.fit.causal.features, factual, self.values, self.scores, self.already)

    def repeated(self, index: pd.Index) -> "Request":
        """The first row, once for each label."""
        first = np.zeros(len(index), dtype=np.intp)
        return replace(
            self,
            rows=self.rows.iloc[first].set_axis(index),
            values=self.values[first],
            scores=self.scores[first],
            sides=self.sides[first],
        )

    def pose(
        self,
        chunk: Indices,
        barred: Mask | None = None,
        ranges: tuple[Floats, Floats] | None = None,
    ) -> Problem:
        """`barred` actions and `ranges` in place of the rules' are given by row and feature."""
        fit, values = self.fit, self.values[chunk]
        world = causal_world = World(fit.causal, self.limits, values, ranges)
        if self.space == "feature":
            world = World(fit.causal.without_edges(), self.limits, values, ranges)
        problem = Problem(
            world=world,
            causal_world=causal_world,
            model=fit.model,
            others=other_inputs(fit.model, self.rows, chunk),
            goal=self.goal,
            sides=self.sides[chunk],
            margin=self.margin,
            cost=self.cost,
            max_actions=self.max_actions,
            barred=np.zeros(values.shape, dtype=bool) if barred is None else barred,
            examples=fit.examples,
            example_scores=fit.example_scores,
        )
        if self.holds is None or not world.follows.any():
            return problem
        return RobustProblem(
            **vars(problem), worlds=SampledWorlds(world, fit.draws), holds=self.holds
        )

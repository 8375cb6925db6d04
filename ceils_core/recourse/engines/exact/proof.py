"""Proving one row's cheapest plan, or that it has none.

The program allows every plan that the judge accepts, at no more than its cost, so its bound is a
true one. It also allows a little more. Each solution therefore goes to the judge, and the next
program is written to leave out what the judge refused or priced higher.
"""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from ceils_core.models.flat import FlatModel
from ceils_core.recourse.engines.exact.actions import Actions
from ceils_core.recourse.engines.exact.constraints import write_constraint
from ceils_core.recourse.engines.exact.flow import Flow
from ceils_core.recourse.engines.exact.goal import write_goal
from ceils_core.recourse.engines.exact.prices import Price
from ceils_core.recourse.engines.exact.program import Program
from ceils_core.recourse.gate import gate
from ceils_core.recourse.problem import Problem
from ceils_core.types import FIRST, Floats

PROVED = 1e-3  # A plan is proved once no other can be cheaper by this share.
CHEAPER = 4e-4  # The solver looks for plans that are cheaper by this share, and stops this close.
SOLVER_DUST = 1e-6
FURTHER = 1 + 2e-4  # On steps too fine for the solver, its plan may stop a hair short.


@dataclass(eq=False)
class Proof:
    """`actions` are the best known, whose `cost` is infinite until they are a plan."""

    problem: Problem
    model: FlatModel
    actions: Floats
    cost: float = math.inf
    bound: float = 0.0
    tried: list[Floats] = field(default_factory=list)
    misses: list[Floats] = field(default_factory=list)
    # The second look doubles the program, so it is written only once a plan has failed on it.
    looks_twice: bool = False

    @property
    def is_done(self) -> bool:
        return self.bound >= self.cost * (1 - PROVED)

    def run(self, deadline: float) -> None:
        self.judge(self.actions)
        while not self.is_done and time.monotonic() < deadline:
            ceiling = self.cost * (1 - CHEAPER)
            actions, price = self._write(Program(deadline), ceiling)
            solution = actions.program.minimise(price.total, CHEAPER)
            bound = min((solution.bound - SOLVER_DUST) * price.unit, ceiling)
            self.bound = max(self.bound, bound)
            if solution.point is None:
                break
            self.judge(found := actions.read(solution))
            if self.is_done:
                break
            further = self.problem.propagator.propagate(
                FIRST, self.problem.whole_steps(found * FURTHER)[None], shorten=True
            ).actions[0]
            if (further != found).any():
                self.judge(further)

    def judge(self, actions: Floats) -> None:
        problem, plans = self.problem, gate(self.problem, actions[None])
        self.tried.append(actions)
        if plans.cost[0] < self.cost:
            self.actions, self.cost = plans.actions[0], plans.cost[0]
            if self.cost < self.bound:  # The solver was wrong, so its bound is worth nothing.
                self.bound = 0.0
        if plans.found[0]:
            return
        fractions = problem.model.takes_fractions
        second = problem.propagator.propagate(FIRST, plans.actions, unrounded=fractions).values
        looks = np.vstack([plans.values, second])
        fails = ~problem.judge_values(FIRST.repeat(2), looks).success
        self.misses += list(np.unique(looks[fails], axis=0))
        self.looks_twice |= bool(fails[1] and not fails[0])

    def _write(self, program: Program, ceiling: float) -> tuple[Actions, Price]:
        actions = Actions(program, self.problem, ceiling)
        unit = ceiling if math.isfinite(ceiling) else self._typical_cost()
        price = Price(actions, unit, np.array(self.tried))
        program.require(price.total, high=ceiling / unit)
        if math.isfinite(ceiling):
            program.budget.set(price.straight)
        flows = [Flow(actions, price)]
        for constraint in self.problem.constraints:
            write_constraint(constraint, flows[0])
        if self.looks_twice:
            flows.append(Flow(actions, price, beside=flows[0]))
        for flow in flows:
            write_goal(flow, self.model, self.misses)
        for tried in self.tried[1:]:
            actions.rule_out(tried)
        return actions, price

    def _typical_cost(self) -> float:
        """That of the cheapest move by one standard deviation."""
        spreads = np.array([[feature.std for feature in self.problem.features]])
        return float(self.problem.prices.simple.by_feature(spreads).min())

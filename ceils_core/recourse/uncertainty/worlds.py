"""Carrying actions out in many plausible worlds, and asking that a plan work in most of them."""

import math
from dataclasses import dataclass, fields

import numpy as np

from ceils_core.errors import InputError, check_number
from ceils_core.recourse.problem import Problem, Verdict
from ceils_core.recourse.propagation import Flow, World
from ceils_core.recourse.uncertainty.sampling import WORLDS, Draws
from ceils_core.types import Floats, Indices, Mask

PLANS_AT_ONCE = 64


def check_holds(holds: float | None) -> None:
    if holds is not None and (holds is True or not 0 < check_number("holds", holds) <= 1):
        raise InputError(f"holds is a share above 0 and at most 1, such as 0.9; got {holds}.")


class SampledWorlds(World):
    """Each row of `world`, once for each draw: its row r in world w is row r * WORLDS + w here."""

    def __init__(self, world: World, draws: Draws) -> None:
        self.draws = draws
        rows = np.repeat(np.arange(len(world.factual)), WORLDS)
        factual = world.with_blanks(rows, world.factual[rows])
        super().__init__(world.causal, world.limits, factual, (world.low[rows], world.high[rows]))

    def _predict(self, j: int, rows: Indices, parent_values: Floats) -> Floats:
        if refits := self.draws.refits.get(j):
            return refits.predict(parent_values, rows % WORLDS)
        return super()._predict(j, rows, parent_values)

    def _round(self, j: int, rows: Indices, shift: Floats) -> Floats:
        own, expected = self.factual[rows, j], self._expected[j][rows]
        return self.draws.roundings[j].seen(shift, own, expected, rows % WORLDS)

    def _handicap(self, j: int, rows: Indices) -> Floats | float:
        return self.draws.handicaps[j][rows % WORLDS]

    def try_out(self, problem: Problem, rows: Indices, actions: Floats) -> tuple[Mask, Floats]:
        """By plan and world, whether the model says yes, and the slack. No margin is asked for."""
        scores = np.empty((len(rows), WORLDS))
        for start in range(0, len(rows), PLANS_AT_ONCE):
            block = slice(start, start + PLANS_AT_ONCE)
            copies = (rows[block, None] * WORLDS + np.arange(WORLDS)).ravel()
            # Where a knock-on has used up the room, the person goes as far as the rules allow.
            flow = self.propagate(copies, np.repeat(actions[block], WORLDS, axis=0), confine=True)
            scores[block] = problem.score(copies // WORLDS, flow.values).reshape(-1, WORLDS)
        goal, sides = problem.goal, problem.sides[rows, None]
        return goal.clears(scores, sides, 0, problem.model.tolerance), goal.slack(scores, sides, 0)


@dataclass(frozen=True, eq=False)
class RobustProblem(Problem):
    """A plan must also work in the share `holds` of the worlds."""

    worlds: SampledWorlds
    holds: float

    @property
    def plain(self) -> Problem:
        return Problem(**{field.name: getattr(self, field.name) for field in fields(Problem)})

    def judge(self, rows: Indices, flow: Flow) -> Verdict:
        verdict = super().judge(rows, flow)
        works, slack = self.worlds.try_out(self, rows, flow.actions)
        needed = math.ceil(self.holds * WORLDS - 1e-9)
        decisive = np.partition(slack, -needed, axis=1)[:, -needed]
        reached = verdict.reached & (works.sum(axis=1) >= needed)
        return Verdict(verdict.scores, reached, np.minimum(verdict.slack, decisive))

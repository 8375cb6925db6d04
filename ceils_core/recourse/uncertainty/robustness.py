"""Will a plan hold? In other worlds, without the edge that it leans on, and near real data."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.recourse.gate import broken_rules
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import World
from ceils_core.recourse.request import Request
from ceils_core.recourse.uncertainty.worlds import SampledWorlds
from ceils_core.types import Floats, Indices, Mask

ROWS_AT_ONCE = 250
FRAGILE = 0.5  # A plan that holds in fewer of the worlds than this is a gamble.


class WithoutEdge(World):
    """A world in which the effect doesn't notice that this one cause has changed."""

    def __init__(self, world: World, cause: int, effect: int) -> None:
        self.cause, self.effect = cause, effect
        rows = np.arange(len(world.factual))
        super().__init__(world.causal, world.limits, world.with_blanks(rows, world.factual))

    def _predict(self, j: int, rows: Indices, parent_values: Floats) -> Floats:
        if j == self.effect:
            is_cut = np.array(self.causal.parents[j]) == self.cause
            parent_values = np.where(is_cut, self.factual[rows, self.cause, None], parent_values)
        return super()._predict(j, rows, parent_values)


def robustness(request: Request, actions: Floats, given: Mask) -> pd.DataFrame:
    """Rows that have no score, or whose actions are not `given`, get no figures."""
    count, request = len(actions), replace(request, margin=0.0)
    holds, without, distance = np.full((3, count), np.nan)
    edges, survives = np.full(count, None, dtype=object), np.zeros(count, dtype=bool)
    scored = np.flatnonzero(given & ~np.isnan(request.scores))
    for start in range(0, len(scored), ROWS_AT_ONCE):
        chunk = scored[start : start + ROWS_AT_ONCE]
        problem, rows = request.pose(chunk), np.arange(len(chunk))
        values = _carried_out(problem.world, actions[chunk], request.rows.index[chunk])
        worlds = SampledWorlds(problem.world, request.fit.draws)
        holds[chunk] = worlds.try_out(problem, rows, actions[chunk])[0].mean(axis=1)
        distance[chunk] = request.fit.neighbours.distance(values)
        verdict = problem.judge_values(rows, values)
        lowest, without[chunk], survives[chunk] = verdict.slack, verdict.scores, verdict.reached
        for edge, cut_values in _without_each_edge(problem, actions[chunk]):
            cut = problem.judge_values(rows, cut_values)
            for row in np.flatnonzero((cut.slack < lowest) & (cut_values != values).any(axis=1)):
                edges[chunk[row]], lowest[row] = edge, cut.slack[row]
                without[chunk[row]], survives[chunk[row]] = cut.scores[row], cut.reached[row]
    columns = {
        "holds": holds,
        "key_edge": edges,
        "score_without_edge": without,
        "survives_without_edge": survives,
        "distance": distance,
        "far_from_data": distance > request.fit.neighbours.far,
    }
    return pd.DataFrame(columns, index=request.rows.index)


def _carried_out(world: World, actions: Floats, index: pd.Index) -> Floats:
    flow = world.propagate(np.arange(len(actions)), actions)
    for row, j in np.argwhere(broken_rules(world, flow)):
        raise InputError(
            f"The actions for {quote(index[row])} break the rule or range of "
            f"{quote(world.causal.features[j].name)}. Give the rules that they were found under."
        )
    return flow.values


def _without_each_edge(
    problem: Problem, actions: Floats
) -> Iterator[tuple[tuple[str, str], Floats]]:
    """A formula's edges are a definition, and so beyond doubt."""
    world, rows = problem.world, np.arange(len(actions))
    causal, changed = world.causal, world.propagate(rows, actions).values != world.factual
    for effect in [j for j in causal.order if world.follows[j] and j not in causal.exact]:
        for cause in [i for i in causal.parents[effect] if changed[:, i].any()]:
            flow = WithoutEdge(world, cause, effect).propagate(rows, actions, confine=True)
            yield (causal.features[cause].name, causal.features[effect].name), flow.values

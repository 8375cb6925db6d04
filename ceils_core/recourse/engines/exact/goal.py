"""The decision model's yes, written a hair too generously so that rounding loses no plan."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ceils_core.models.decision import other_inputs
from ceils_core.models.flat import FlatModel
from ceils_core.models.network import Network
from ceils_core.recourse.engines.exact.flow import Flow
from ceils_core.recourse.engines.exact.forests import write_forest
from ceils_core.recourse.engines.exact.networks import write_network
from ceils_core.recourse.engines.exact.reader import Reader
from ceils_core.recourse.engines.exact.sums import Sum, total, weighted
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Mask

NETWORK_DUST = 1e-9


def write_goal(flow: Flow, model: FlatModel, misses: Sequence[Floats]) -> None:
    """`misses` are final values that got a no. So does all that ends in the same leaves."""
    program, problem, function = flow.program, flow.problem, model.function

    def inputs(values: Floats) -> Floats:
        rows = np.zeros(len(values), dtype=np.intp)
        others = other_inputs(problem.model, problem.rows, rows)
        return model.inputs(problem.room.with_blanks(rows, _scorable(problem, values)), others)

    reader = Reader(model, flow.values, inputs)
    if isinstance(function, Network):
        outputs, dust = write_network(program, function, reader), NETWORK_DUST
        dust = max(dust, problem.model.tolerance)
    else:
        outputs, weights = write_forest(program, function, reader)
        dust = len(function.roots) * float(np.finfo(function.base.dtype).eps)
        for leaves in function.leaves(inputs(np.array(misses))) if misses else ():
            program.require(total(weights.get(x, 0) for x in leaves), high=len(leaves) - 1)
    for value, low, high in _wanted(flow, model, outputs):
        size = max(map(abs, program.bounds(value))) or 1.0
        program.require(value, low - dust * size, high + dust * size)


def _scorable(problem: Problem, values: Floats) -> Floats:
    """No plan reaches a level on which the model fails, so the row's own can stand in for it."""
    values = values.copy()
    for j, feature in enumerate(problem.features):
        for level in problem.unscorable_levels.get(feature.name, ()):
            values[values[:, j] == feature.levels.index(level), j] = problem.room.factual[0, j]
    return values


def _wanted(flow: Flow, model: FlatModel, outputs: list[Sum]) -> list[tuple[Sum, float, float]]:
    """Sums of the outputs, each with the range in which it must lie."""
    problem, goal, link = flow.problem, flow.problem.goal, model.link
    if link is None:
        assert goal.labels
        own = outputs[goal.labels.index(goal.label)]
        return [(own - other, 0, math.inf) for other in outputs]
    value = weighted(model.mix, outputs)
    bounds = flow.program.bounds(value)
    least, most = goal.scores_wanted(problem.sides[0], problem.margin)
    if goal.is_label:  # A tie is a no, and a forest's votes can tie in very many ways.
        least += problem.model.tolerance / 4
    dust = goal.dust + 1e-12 * problem.margin
    low = _last(lambda x: link(x) < least - dust, *bounds)
    high = -_last(lambda x: link(-x) > most + dust, -bounds[1], -bounds[0])
    return [(value, low, high)]


def _last(fails: Callable[[Floats], Mask], low: float, high: float) -> float:
    """The highest number that fails, or a little less. All below one that fails do too."""
    if not fails(np.array([low]))[0]:
        return -math.inf
    if fails(np.array([high]))[0]:
        return high + 1 + abs(high)
    for _ in range(8):
        grid = np.linspace(low, high, 101)
        place = np.clip(np.count_nonzero(fails(grid)), 1, 100)
        low, high = grid[place - 1 : place + 1]
    return low

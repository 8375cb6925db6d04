"""A textbook program for a forest (Mišić, 2020), as a baseline: no start, ceiling or pruning.

It takes the l1 cost with no graph, and lets every feature move over its whole range.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse

from ceils_core.models.decision import other_inputs
from ceils_core.models.forest import Forest
from ceils_core.models.nodes import LEAF
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.engines.native.splits import split_points
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats

CLEARANCE = 1e-6  # Past the goal, so that the solver's tolerance doesn't fall short of it.


@dataclass(frozen=True)
class PlainMilp(Engine):
    """A 0/1 variable picks each feature's bin, and a weight for each leaf follows the splits."""

    def rows_at_once(self, problem: Problem) -> int:
        return 1

    def propose(self, problem: Problem) -> Proposal:
        flat = problem.model.flat
        assert flat
        assert flat.link
        forest = flat.function
        assert isinstance(forest, Forest)
        features, values, actions = _bins(problem, split_points(problem, flat))
        each, first = np.arange(len(features)), np.zeros(len(features), dtype=np.intp)
        lines, alone = problem.values[first], np.zeros((len(features), len(problem.features)))
        lines[each, features], alone[each, features] = values, actions
        inputs = flat.inputs(lines, other_inputs(problem.model, problem.rows, first))

        nodes = forest.nodes
        leaves, splits = (np.flatnonzero((nodes.columns == LEAF) == x) for x in (True, False))
        columns = nodes.columns[splits]
        own = flat.sources[columns, None] == features
        left = nodes.goes_left(np.broadcast_to(splits[:, None], own.shape), inputs[:, columns].T)
        under = _leaves_under(forest)[:, leaves]
        picks = np.arange(len(problem.features))[:, None] == features
        link, cutoff = flat.link, problem.goal.cutoff
        needed = optimize.brentq(lambda x: link(np.array([x]))[0] - cutoff, -50, 50)
        blocks = [
            ([picks, None], 1, 1),
            ([None, under[forest.roots]], 1, 1),
            ([-1.0 * (own & left), under[nodes.left[splits]]], -np.inf, 0),
            ([-1.0 * (own & ~left), under[nodes.right[splits]]], -np.inf, 0),
            (
                [None, flat.mix[0] * nodes.values[None, leaves]],
                needed - flat.mix[0] * forest.base[0] + CLEARANCE,
                np.inf,
            ),
        ]
        grid = [[x if x is None else sparse.csr_array(x * 1.0) for x in row] for row, *_ in blocks]
        heights = [next(x.shape[0] for x in row if x is not None) for row in grid]
        low, high = np.repeat([ends for _, *ends in blocks], heights, axis=0).T
        solution = optimize.milp(
            np.append(problem.cost(first, alone), np.zeros(len(leaves))),
            integrality=np.arange(len(features) + len(leaves)) < len(features),
            bounds=optimize.Bounds(0, 1),
            constraints=optimize.LinearConstraint(sparse.block_array(grid), low, high),
        )
        if not solution.success:
            return Proposal(alone[:1] * 0, False)
        return Proposal(np.rint(solution.x[None, : len(features)]) @ alone, True)


def _bins(problem: Problem, points: dict[int, Floats]) -> tuple[Floats, Floats, Floats]:
    """Each bin's feature, its value nearest to the row's own, and the action that leads there."""
    bins = []
    for j, feature in enumerate(problem.features):
        own = problem.values[0, j]
        if j in points:
            steps = (points[j] - own) / feature.step
            shifts = feature.amount(np.unique([0, *np.sign(steps) * np.ceil(np.abs(steps))]))
            values = own + shifts
            values = values[
                (values >= problem.room.low[0, j]) & (values <= problem.room.high[0, j])
            ]
        else:
            values = np.arange(float(len(feature.levels)))
        actions = (values + 1) * (values != own) if feature.kind == "unordered" else values - own
        bins.append((np.full(len(values), j), values, actions))
    features, values, actions = map(np.concatenate, zip(*bins, strict=True))
    return features, values, actions


def _leaves_under(forest: Forest) -> sparse.csr_array:
    """By node and node, whether the second lies under the first, or is it."""
    nodes = forest.nodes
    splits = np.flatnonzero(nodes.columns != LEAF)
    pairs = np.tile(splits, 2), np.append(nodes.left[splits], nodes.right[splits])
    children = sparse.csr_array((np.ones(2 * len(splits)), pairs), shape=(len(nodes),) * 2)
    under = level = sparse.eye_array(len(nodes), format="csr")
    while (level := level @ children).nnz:
        under = under + level
    return under

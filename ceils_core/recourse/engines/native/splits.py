"""Where a forest's score can change, in the features' own units."""

import numpy as np

from ceils_core.models.decision import other_inputs
from ceils_core.models.flat import FlatModel
from ceils_core.models.forest import Forest
from ceils_core.models.nodes import LEAF
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats

HAIR = 1e-3  # Of a step.


def split_points(problem: Problem) -> dict[int, Floats] | None:
    """In order, for each number that the model reads as an amount. None if it is no forest.

    No point lies on a whole step, so there is no doubt about which side a step is on.
    """
    flat = problem.model.flat
    if not flat or not isinstance(flat.function, Forest):
        return None
    features, nodes = problem.features, flat.function.nodes
    numbers = [j for j, x in enumerate(features) if not (x.is_category or j in flat.irregular)]
    # Two values that fix each input's line, and are no special codes.
    ends = {
        j: features[j].mean + (features[j].std + features[j].step) * np.array([-1, 1]) / np.pi
        for j in numbers
    }
    lines = _inputs_at(problem, flat, ends)
    splits = np.flatnonzero((nodes.columns != LEAF) & (np.abs(nodes.thresholds) < 1e30))
    columns, thresholds = nodes.columns[splits], nodes.thresholds[splits]
    cuts, points = {}, {j: np.empty(0) for j in numbers}
    for column in np.unique(columns):
        (first, second), j = lines[[0, -1], column], int(flat.sources[column])
        if j in points and abs(second - first) > 0 and j not in cuts:
            own = np.unique(thresholds[columns == column])
            cuts[j] = column, own, second > first
            points[j] = ends[j][0] + (own - first) * np.diff(ends[j]) / (second - first)
            points[j] = points[j].clip(*features[j].mean + 1e6 * np.diff(ends[j]) * [-1, 1])

    # The model may round its inputs, so it is asked about the step nearest to each point.
    nearest = {j: features[j].amount(np.rint(points[j] / features[j].step)) for j in cuts}
    inputs = _inputs_at(problem, flat, nearest)
    for j, (column, own, rises) in cuts.items():
        is_below, hair = (inputs[: len(own), column] <= own) == rises, HAIR * features[j].step
        above, below = nearest[j] + hair, nearest[j] - hair
        points[j] = np.sort(np.where(is_below, points[j].clip(above), points[j].clip(None, below)))
    return points


def _inputs_at(problem: Problem, flat: FlatModel, values: dict[int, Floats]) -> Floats:
    """Line i has each of these features' i-th value, and the rest of the first row."""
    rows = np.zeros(max(map(len, values.values()), default=1), dtype=np.intp)
    lines = problem.values[rows]
    for j, own in values.items():
        lines[: len(own), j] = own
    return flat.inputs(lines, other_inputs(problem.model, problem.rows, rows))

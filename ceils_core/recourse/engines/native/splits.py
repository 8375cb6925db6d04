"""The frontier of a forest, whose score has no slope and changes only at its splits."""

import numpy as np

from ceils_core.models.decision import other_inputs
from ceils_core.models.flat import FlatModel
from ceils_core.models.forest import Forest
from ceils_core.models.nodes import LEAF
from ceils_core.recourse.engines.native.frontier import Frontier
from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried
from ceils_core.recourse.engines.native.leads import FEW_LEVERS
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Indices

HAIR = 1e-3  # Of a step.
SPLITS = 24  # The most that are tried each way, for one lever of one move.
RUNGS = 4


class SplitFrontier(Frontier):
    """It tries every level, and the first step past each split. `points` are `split_points`."""

    bands, least_sweeps, most_sweeps = 32, 2, 3

    def __init__(self, incumbents: Incumbents, rows: Indices, points: dict[int, Floats]) -> None:
        super().__init__(incumbents, rows)
        self.points = points
        if len(incumbents.columns) <= FEW_LEVERS:  # Sampling has covered most of their mixes.
            self.bands, self.least_sweeps = 8, 1

    def settings(self, start: Tried, lever: int, reach: Floats) -> Floats:
        incumbents, j = self.incumbents, self.incumbents.columns[lever]
        if incumbents.sets_level[lever]:
            return np.tile(np.arange(incumbents.level_counts[lever]) + 1.0, (len(reach), 1))
        if j not in self.points or lever in incumbents.wait:
            return self.rungs(reach, SPLITS // 2)
        here = incumbents.problem.room.factual[start.rows, j] + start.knock_on[:, j]
        settings = [
            way
            * self._past(way * self.points[j][::way], way * here, steps, incumbents.steps[lever])
            for way, steps in zip((-1, 1), reach.T, strict=True)
        ]
        if incumbents.moves_others[lever]:
            # A knock-on passes other features' splits at sizes that aren't known, often small ones.
            settings += [self.rungs(reach, RUNGS), self.rungs(reach / (RUNGS + 1), RUNGS)]
        return np.hstack(settings)

    def _past(self, points: Floats, here: Floats, reach: Floats, step: float) -> Floats:
        """The steps up to just past each point in reach. Of too many, each sweep takes others."""
        first, end = (points.searchsorted(x)[:, None] for x in (here, here + reach * step))
        counts = np.arange(min(SPLITS, (end - first).max())) + self.offset
        places = first + np.ceil(counts * np.maximum((end - first) / SPLITS, 1)).astype(int) - 1
        sizes = np.ceil((points.take(places, mode="clip") - here[:, None]) / step)
        return np.where(places < end, sizes, 0.0)


def split_points(problem: Problem, flat: FlatModel) -> dict[int, Floats]:
    """In order, for each number that the model reads as an amount.

    No point lies on a whole step, so there is no doubt about which side a step is on.
    """
    assert isinstance(flat.function, Forest)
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

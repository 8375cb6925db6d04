"""A problem as any counterfactual generator expects it: points in a box, and a classifier."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ceils_core.models.goal import Goal
from ceils_core.recourse.engines.baselines.relaxed import judge_fractions, shift_limits
from ceils_core.recourse.problem import Problem
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Indices

DUST = 1e-5  # In standard units: what single precision leaves of no change.


class Task:
    """What a function given as `engine` is asked: to move some rows to a yes.

    The function answers with one point a row, or NaN for none. Its points are rounded to whole
    steps and checked like any engine's. A point has a column for each number or rank, in standard
    units, and one for each level of an unordered category, of which the highest counts. In latent
    space the numbers are residuals. `explain` makes the task, and `len(task)` counts its rows.

    Attributes
    ----------
    columns : list of str
        The names of a point's columns.
    start : ndarray of shape (rows, columns)
        Where each row is.
    low, high : ndarray of shape (rows, columns)
        The box that the rules leave each row.
    examples : ndarray of shape (examples, columns)
        Rows of the data, as points.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, numpy as np, pandas as pd
    >>> def nearest_example(task):
    ...     points = np.full(task.start.shape, np.nan)
    ...     for row in range(len(task)):
    ...         options = task.examples.clip(task.low[row], task.high[row])
    ...         options = options[task.chance(row, options) > 0.5]
    ...         points[row] = options[task.cost(row, options).argmin()]
    ...     return points
    >>> data = pd.DataFrame({"pay": [1, 2, 7, 9]})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(["pay"], nx.DiGraph), desired=ceils.AtLeast(5),
    ...     model=lambda rows: rows["pay"],
    ... )
    >>> explainer.explain(data, engine=nearest_example).counterfactual["pay"].tolist()
    [7, 7, 7, 9]
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.features = features = problem.features
        self.spans = _column_spans(features)
        self.columns = [name for feature in features for name in _column_names(feature)]
        self.start = self._locate(problem.room.factual)

    def __len__(self) -> int:
        return len(self.start)

    @property
    def low(self) -> Floats:
        """For each row, the lowest point that the rules allow."""
        return self._box[0]

    @property
    def high(self) -> Floats:
        """For each row, the highest point that the rules allow."""
        return self._box[1]

    @cached_property
    def examples(self) -> Floats:
        """Rows of the training data, as points."""
        return self._locate(self.problem.examples)

    def chance(self, row: int, points: Floats) -> Floats:
        """The model's answer if `row` moved to each point, from 0 to 1. Above 0.5 is a yes.

        Parameters
        ----------
        row : int
            The row's position in the task.
        points : array of shape (points, columns)

        Returns
        -------
        ndarray of shape (points,)
        """
        rows = np.full(len(points := np.atleast_2d(points)), row)
        verdict = judge_fractions(self.problem, rows, self.actions(rows, points))
        return np.nan_to_num(recentre(self.problem, row, verdict.scores, verdict.rivals)).clip(0)

    def cost(self, row: int, points: Floats) -> Floats:
        """What it costs `row` to move to each point.

        Parameters
        ----------
        row : int
            The row's position in the task.
        points : array of shape (points, columns)

        Returns
        -------
        ndarray of shape (points,)
        """
        points = np.atleast_2d(points)
        rows = np.full(len(points), row)
        return self.problem.cost(rows, self.actions(rows, points))

    def actions(self, rows: Indices, points: Floats) -> Floats:
        """What takes row `rows[i]` to `points[i]`: a shift or a new level for each feature."""
        points = np.asarray(points, dtype=float)
        moves = points - self.start[rows]
        moves[np.abs(moves) < DUST] = 0
        actions = np.empty((len(rows), len(self.features)))
        for j, (feature, span) in enumerate(zip(self.features, self.spans, strict=True)):
            if feature.kind == "unordered":
                level = points[:, span].argmax(axis=1)
                actions[:, j] = np.where(level == self.problem.room.factual[rows, j], 0, level + 1)
            else:
                actions[:, j] = moves[:, span.start] * feature.std
        return actions

    def _locate(self, values: Floats) -> Floats:
        causal, points = self.problem.propagator.causal, np.empty((len(values), len(self.columns)))
        for j, (feature, span) in enumerate(zip(self.features, self.spans, strict=True)):
            if feature.kind == "unordered":
                points[:, span] = values[:, [j]] == np.arange(len(feature.levels))
            else:
                centre = causal.expected(j, values) if j in causal.parents else feature.mean
                points[:, span.start] = (values[:, j] - centre) / feature.std
        return _read_only(points)

    @cached_property
    def _box(self) -> tuple[Floats, Floats]:
        (down, up), low, high = shift_limits(self.problem), self.start.copy(), self.start.copy()
        for j, (feature, span) in enumerate(zip(self.features, self.spans, strict=True)):
            if feature.kind == "unordered":
                high[:, span] = self.problem.room.may_set(j)
                low[:, span] *= high[:, span].sum(axis=1, keepdims=True) == 1
            else:
                low[:, span.start] += down[:, j] / feature.std
                high[:, span.start] += up[:, j] / feature.std
        return _read_only(low), _read_only(high)


def _read_only(points: Floats) -> Floats:
    points.flags.writeable = False
    return points


def _column_spans(features: Sequence[Feature]) -> list[slice]:
    ends = np.cumsum([0] + [len(_column_names(feature)) for feature in features]).tolist()
    return list(map(slice, ends, ends[1:]))


def _column_names(feature: Feature) -> list[str]:
    if feature.kind == "unordered":
        return [f"{feature.name}={level}" for level in feature.levels]
    return [feature.name]


def score_unit(goal: Goal, example_scores: Floats) -> float:
    """How far past the goal a score lies when `recentre` makes it 1."""
    if goal.is_label:
        return min(goal.cutoff, 1 - goal.cutoff)
    return 2 * float(np.nanstd(example_scores)) or 1.0


def recentre(problem: Problem, row: int, scores: Any, rivals: Any, library: Any = np) -> Any:
    """Map the score that `row` needs to 0.5. At a threshold of 0.5, a probability stays as it is.

    The slope above 0.5 is the same for either label, so a margin there means one thing for both.
    """
    side, unit = float(problem.sides[row]), score_unit(problem.goal, problem.example_scores)
    needed = problem.goal.edge(side) + side * problem.margin
    lead = problem.goal.lead(scores, rivals, side) - problem.margin
    if problem.goal.is_label:
        below = lead / (needed if side > 0 else 1 - needed)
    else:
        below = library.tanh(lead / unit)
    return 0.5 + library.where(lead > 0, library.minimum(lead / unit, 1.0), below) / 2

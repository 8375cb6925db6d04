"""A counterfactual generator that knows nothing of graphs or steps, as an engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ceils_core.errors import InputError
from ceils_core.recourse.engines.baselines.relaxed import to_whole_steps
from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats

PointFinder: TypeAlias = Callable[[Task], Floats]


@dataclass(frozen=True)
class FunctionEngine(Engine):
    find_points: PointFinder

    def propose(self, problem: Problem) -> Proposal:
        task, rows = Task(problem), np.arange(len(problem))
        answer = self.find_points(task)
        wanted = f"The engine must give numbers of shape {task.start.shape}, with NaN for no point"
        try:
            points = np.asarray(answer, dtype=float)
        except (TypeError, ValueError) as error:
            raise InputError(f"{wanted}: {error}") from error
        if points.shape != task.start.shape:
            raise InputError(f"{wanted}; it gave the shape {points.shape}.")
        points = np.where(np.isfinite(points).all(axis=1, keepdims=True), points, task.start)
        actions, verdict = to_whole_steps(problem, rows, task.actions(rows, points))
        return Proposal(actions, verdict.success)

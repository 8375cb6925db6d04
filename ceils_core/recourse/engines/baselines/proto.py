"""Alibi's counterfactuals guided by prototypes, with the settings of the CEILS paper."""

import functools
import importlib.util
import logging
import sys
import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from ceils_core.models.goal import Goal
from ceils_core.models.training import tensorflow
from ceils_core.recourse.engines.baselines.function import FunctionEngine
from ceils_core.recourse.engines.baselines.task import Task, score_unit
from ceils_core.recourse.engines.baselines.white_box import is_white_box, keras_classifier
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats

KAPPA = 0.2
SETTINGS = {
    "kappa": KAPPA,
    "theta": 100.0,
    "beta": 0.5,
    "c_init": 1.0,
    "c_steps": 10,
    "max_iterations": 500,
    "learning_rate_init": 0.001,
    "use_kdtree": True,
}


def alibi_fault() -> str:
    if importlib.util.find_spec("alibi"):
        return ""
    needs = "Python 3.11 and " * (sys.version_info >= (3, 12))
    return f"The proto engine needs Alibi, and so {needs}the extra 'alibi' of ceils-studio."


def proto_margin(goal: Goal, example_scores: Floats) -> float:
    """How far past the goal kappa takes it. Give other engines this margin to compare costs."""
    return KAPPA * score_unit(goal, example_scores)


class Proto(Engine):
    def propose(self, problem: Problem) -> Proposal:
        return FunctionEngine(_find_points).propose(problem)

    def why_unavailable(self, space: str) -> str:
        return alibi_fault()

    def rows_at_once(self, problem: Problem) -> int:
        return 1  # Each takes seconds.


def _find_points(task: Task) -> Floats:
    problem = task.problem
    rest = max(0.0, problem.margin - proto_margin(problem.goal, problem.example_scores))
    task = Task(replace(problem, margin=rest))
    return np.array([_search(task, row) for row in range(len(task))])


def _search(task: Task, row: int) -> Floats:
    start, nothing = task.start[[row]], np.full(len(task.columns), np.nan)
    low, high = task.low[[row]].astype(np.float32), task.high[[row]].astype(np.float32)
    examples = np.vstack([start, task.examples])
    if (low == high).all() or not (task.chance(row, examples) > 0.5 + 1e-6).any():
        return nothing  # Nothing can move, or there is no prototype to move towards.

    @functools.lru_cache(maxsize=2048)  # Alibi asks about most points many times.
    def both_chances(points: bytes) -> Floats:
        chance = task.chance(row, np.frombuffer(points).reshape(-1, len(task.columns)))
        return np.column_stack([1 - chance, chance])

    def black_box(points: Floats) -> Floats:
        return both_chances(points.astype(float).tobytes())

    explainer_class, tf = _alibi(), tensorflow()
    # The bounds are built into the graph, and a shared graph leaks, so each row gets its own.
    one_thread = {"intra_op_parallelism_threads": 1, "inter_op_parallelism_threads": -1}
    config = tf.compat.v1.ConfigProto(**one_thread)
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        model = keras_classifier(task, row, black_box) if is_white_box(task) else black_box
        explainer = explainer_class(
            model, start.shape, feature_range=(low, high), sess=session, **SETTINGS
        )
        found = explainer.fit(examples).explain(start, Y=np.array([[1.0, 0.0]]), k=1).cf
    return nothing if found is None else found["X"][0]


@functools.cache
def _alibi() -> Any:
    v1 = tensorflow().compat.v1
    with warnings.catch_warnings(action="ignore"):
        from alibi.explainers import CounterfactualProto

    # Alibi asks Keras for a session even when it is given one, and Keras 3 has none to offer.
    for backend in (v1.keras.backend, v1.compat.v1.keras.backend):
        backend.get_session = v1.get_default_session
    logging.getLogger("alibi").setLevel(logging.ERROR)
    return CounterfactualProto

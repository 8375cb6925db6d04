"""Engines propose actions. Only the gate decides whether a proposal is a plan."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from ceils_core.errors import InputError, check_choice
from ceils_core.recourse.engines.baselines.fgsm import Fgsm
from ceils_core.recourse.engines.baselines.proto import Proto, alibi_fault
from ceils_core.recourse.engines.baselines.relaxed import whole_steps
from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.engines.baselines.vae import Vae
from ceils_core.recourse.engines.baselines.wachter import Wachter
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.problem import Problem, Proposal
from ceils_core.types import Floats

# An engine answers with points. One that works in whole steps itself may give a `Proposal`.
Engine: TypeAlias = Callable[[Task], Floats | Proposal]
ENGINES: dict[str, Callable[[int], Engine]] = {
    "native": NativeSearch,
    "proto": lambda _seed: Proto(),
    "wachter": lambda _seed: Wachter(),
    "vae": Vae,
    "fgsm": lambda _seed: Fgsm(),
}


def why_unavailable(name: str, space: str) -> str:
    """Empty if this engine can run in this space."""
    if name == "vae" and space != "feature":
        return "The vae engine has its own way with causality, so it needs space='feature'."
    return alibi_fault() if name == "proto" else ""


def make_engine(engine: str | Engine, seed: int, space: str) -> Engine:
    if callable(engine):
        return engine
    check_choice("engine, if not a function,", engine, ENGINES)
    if fault := why_unavailable(engine, space):
        raise InputError(fault)
    return ENGINES[engine](seed)


def propose(engine: Engine, problem: Problem) -> Proposal:
    task = Task(problem)
    answer = engine(task)
    if isinstance(answer, Proposal):
        return answer
    wanted = f"The engine must give numbers of shape {task.start.shape}, with NaN for no point"
    try:
        points, rows = np.asarray(answer, dtype=float), np.arange(len(task))
    except (TypeError, ValueError) as error:
        raise InputError(f"{wanted}: {error}") from error
    if points.shape != task.start.shape:
        raise InputError(f"{wanted}; it gave the shape {points.shape}.")
    points = np.where(np.isfinite(points).all(axis=1, keepdims=True), points, task.start)
    actions, _ = whole_steps(problem, rows, task.actions(rows, points))
    return Proposal(actions, np.zeros(len(rows), dtype=bool))

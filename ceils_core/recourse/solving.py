"""Putting problems to an engine and through the gate: here, on several cores or on a cluster."""

import contextlib
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import joblib
import numpy as np

from ceils_core.errors import InputError, check_whole, quote
from ceils_core.recourse.engines import Engine, propose
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.gate import Checked, gate
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.uncertainty.worlds import RobustProblem
from ceils_core.types import Floats, Mask

NONE_EXISTS = "Every action that the rules allow was tried, and none reaches {}."
NONE_FOUND = "The search found no action within the rules that reaches {}."
TOO_MANY = "The engine's answer changes more features than max_actions allows."
CONNECT_SECONDS = 10

# glibc gives freed memory back, and a search then faults it in again, until a process has once
# freed a block this large (mallopt(3), on the dynamic threshold). A fresh worker has not.
np.empty(30_000_000, dtype=np.uint8)


@dataclass(frozen=True, eq=False)
class Solved:
    """`costs` are infinite where there is no plan, and `why_not` is the reason to give there."""

    checked: Checked
    costs: Floats
    exhaustive: Mask
    why_not: list[str]


def solve(engine: Engine, problem: Problem) -> Solved:
    proposal, aim = propose(engine, problem), _aim(problem)
    too_many = np.count_nonzero(proposal.actions, axis=1) > problem.max_actions
    why_not = np.select(
        [too_many, proposal.exhaustive], [TOO_MANY, NONE_EXISTS.format(aim)], NONE_FOUND.format(aim)
    )
    checked, costs = _priced(problem, proposal.actions)
    if isinstance(problem, RobustProblem) and isinstance(engine, NativeSearch):
        # The plain plan may hold as it is, and the search among worlds can miss it.
        plain = propose(engine, problem.plain).actions
        if (cheaper := _priced(problem, plain)[1] < costs).any():
            checked, costs = _priced(problem, np.where(cheaper[:, None], plain, proposal.actions))
    return Solved(checked, costs, proposal.exhaustive, why_not.tolist())


def _priced(problem: Problem, actions: Floats) -> tuple[Checked, Floats]:
    checked = gate(problem, actions)
    return checked, np.where(checked.passed, problem.cost(checked.flow.actions), np.inf)


def _aim(problem: Problem) -> str:
    """The goal, with whatever else was asked and so may be why there is no plan."""
    aim = "the goal"
    if problem.margin:
        aim += f" by a margin of {problem.margin:g}"
    if isinstance(problem, RobustProblem):
        aim += f" in {problem.holds * 100:g}% of worlds"
    if (cap := problem.max_actions) < problem.world.actionable.sum():
        aim += f" by acting on at most {cap} feature{'s' * (cap > 1)}"
    return aim


def check_workers(jobs: int, cluster: str | None) -> None:
    if jobs != -1:
        check_whole("jobs, if not -1 for all cores,", jobs, 1)
    if cluster is not None and not (isinstance(cluster, str) and cluster):
        raise InputError(f"cluster must be a Dask scheduler's address; got {quote(cluster)}.")


def solve_all(
    engine: Engine, problems: Iterable[Problem], jobs: int, cluster: str | None
) -> Iterator[Solved]:
    """In order. Only a few problems are posed ahead, so memory doesn't grow with their number."""
    if jobs == 1 and cluster is None:
        yield from (solve(engine, problem) for problem in problems)
        return
    tasks = (joblib.delayed(solve)(engine, problem) for problem in problems)
    with contextlib.nullcontext() if cluster is None else _on_cluster(cluster):
        workers = joblib.Parallel(-1 if cluster else int(jobs), return_as="generator", batch_size=1)
        try:
            yield from workers(tasks)
        except pickle.PicklingError as error:
            raise InputError(
                "The model, an equation or the engine can't be sent to another process. Use jobs=1."
            ) from error


@contextlib.contextmanager
def _on_cluster(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs Dask. Install the extra [dask].") from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {quote(address)}: {error}") from error
    backend = joblib.parallel_config(
        "dask", client=client, wait_for_workers_timeout=CONNECT_SECONDS
    )
    with client, backend:
        try:
            yield
        except TimeoutError as error:
            if client.nthreads():
                raise
            raise InputError(f"The Dask cluster at {quote(address)} has no workers.") from error

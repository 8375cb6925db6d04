"""Putting problems to an engine and through the gate: here, on several cores or on a cluster."""

import contextlib
import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import joblib
import numpy as np

from ceils_core.errors import InputError, check_whole, quote
from ceils_core.recourse.engines import Engine, propose
from ceils_core.recourse.gate import Checked, gate
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Mask

NONE_EXISTS = "Every action that the rules allow was tried, and none reaches the goal."
NONE_FOUND = "The search found no action within the rules that reaches the goal."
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
    proposal = propose(engine, problem)
    too_many = np.count_nonzero(proposal.actions, axis=1) > problem.max_actions
    why_not = np.select([too_many, proposal.exhaustive], [TOO_MANY, NONE_EXISTS], NONE_FOUND)
    checked = gate(problem, proposal.actions)
    costs = np.where(checked.passed, problem.cost(checked.flow.actions), np.inf)
    return Solved(checked, costs, proposal.exhaustive, why_not.tolist())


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
    with client, joblib.parallel_config("dask", client=client):
        yield

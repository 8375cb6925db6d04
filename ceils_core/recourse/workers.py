"""Spreading work over several cores or a Dask cluster."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import cloudpickle
import joblib
import numpy as np

from ceils_core.errors import InputError, check_whole, quote

CONNECT_SECONDS = 10
Answer = TypeVar("Answer")

# glibc gives freed memory back, and a search then faults it in again, until a process has once
# freed a block this large (mallopt(3), on the dynamic threshold). A fresh worker has not.
np.empty(30_000_000, dtype=np.uint8)


def check_workers(jobs: int, cluster: str | None) -> None:
    if jobs != -1:
        check_whole("jobs, if not -1 for all cores,", jobs, 1)
    if cluster is not None and not (isinstance(cluster, str) and cluster):
        raise InputError(f"cluster must be a Dask scheduler's address; got {quote(cluster)}.")


def map_on_workers(
    work: Callable[[Any], Answer], items: Iterable[Any], jobs: int, cluster: str | None
) -> Iterator[Answer]:
    """In order. Only a few items are taken ahead, so memory doesn't grow with their number."""
    if jobs == 1 and cluster is None:
        yield from map(work, items)
        return
    rest = map(joblib.delayed(work), items)
    tasks = itertools.chain([*map(_sendable, itertools.islice(rest, 1))], rest)
    with contextlib.nullcontext() if cluster is None else _on_cluster(cluster):
        workers = joblib.Parallel(-1 if cluster else int(jobs), return_as="generator", batch_size=1)
        yield from workers(tasks)


def _sendable(task: Answer) -> Answer:
    """Dask would wait for ever for a task that it can't send."""
    try:
        cloudpickle.dumps(task)
    except Exception as error:  # Each object has its own way of refusing.
        raise InputError(
            "The model, an equation or the engine can't be sent to another process. Use jobs=1."
        ) from error
    return task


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

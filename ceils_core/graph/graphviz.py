"""Graphviz behind a lock, because its parser and layout keep global state."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pygraphviz

_LOCK = threading.Lock()


@contextmanager
def open_graph(dot: str | None = None) -> Iterator[pygraphviz.AGraph]:
    """A new directed graph, or the one that `dot` describes, for one thread at a time."""
    with _LOCK:
        graph = pygraphviz.AGraph(string=dot, directed=True, strict=False)
        try:
            yield graph
        finally:
            graph.close()

"""Engines propose actions. Only the gate decides whether a proposal is a plan."""

from collections.abc import Callable
from typing import TypeAlias

from ceils_core.errors import check_choice
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.recourse.problem import Problem, Proposal

Engine: TypeAlias = Callable[[Problem], Proposal]
ENGINES = {"native": NativeSearch}


def make_engine(engine: str | Engine, seed: int) -> Engine:
    if callable(engine):
        return engine
    check_choice("engine", engine, ENGINES)
    return ENGINES[engine](seed)

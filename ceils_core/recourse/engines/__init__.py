"""The engines that `explain` knows by name."""

from ceils_core.errors import InputError, check_choice, check_positive
from ceils_core.recourse.engines.baselines.fgsm import Fgsm
from ceils_core.recourse.engines.baselines.function import FunctionEngine, PointFinder
from ceils_core.recourse.engines.baselines.proto import Proto, proto_margin
from ceils_core.recourse.engines.baselines.vae import Vae
from ceils_core.recourse.engines.baselines.wachter import Wachter
from ceils_core.recourse.engines.engine import Engine
from ceils_core.recourse.engines.exact.search import SECONDS, ExactSearch
from ceils_core.recourse.engines.native.search import NativeSearch

__all__ = ["ENGINES", "SECONDS", "proto_margin", "read_engine", "why_unavailable"]

ENGINES: dict[str, type[Engine]] = {
    "native": NativeSearch,
    "exact": ExactSearch,
    "proto": Proto,
    "wachter": Wachter,
    "vae": Vae,
    "fgsm": Fgsm,
}


def why_unavailable(name: str, space: str) -> str:
    return ENGINES[name]().why_unavailable(space)


def read_engine(choice: str | PointFinder | Engine, space: str, seconds: float = SECONDS) -> Engine:
    """The `engine` argument: a name, a caller's function, or an engine."""
    engine: Engine
    match choice:
        case Engine():
            engine = choice
        case type():
            raise InputError(f"engine must be an instance, such as {choice.__name__}().")
        case _ if callable(choice):
            engine = FunctionEngine(choice)
        case "exact":
            engine = ExactSearch(check_positive("seconds", seconds))
        case _:
            check_choice("engine, if not a function,", choice, ENGINES)
            engine = ENGINES[choice]()
    if fault := engine.why_unavailable(space):
        raise InputError(fault)
    return engine

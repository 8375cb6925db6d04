"""A model laid open for a solver: its arrays, what feeds them, and what turns them into a score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from ceils_core.models.forest import Forest
from ceils_core.models.network import Network, Standardiser
from ceils_core.models.trees import Trees
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Indices

NO_FEATURE = -1


class BlackBoxError(Exception):
    """A model has no flat form. The message names the cause, such as "its SVC", or is empty."""

    @classmethod
    def of(cls, part: object) -> "BlackBoxError":
        return cls(f"its {type(part).__name__}")


@dataclass(frozen=True, eq=False)
class FlatModel:
    """`inputs` takes the features' values, and other columns, and gives what `function` reads.

    Each input reads one feature, its source, or none. It is a straight line in that feature,
    rounding apart, unless the feature is `irregular`.

    The score is `link` of the outputs weighed by `mix`, and `link` never falls. With no `link`, the
    outputs stand for three or more labels, of which the highest is the likeliest.
    """

    function: Network | Forest
    inputs: Callable[[Floats, pd.DataFrame | None], Floats]
    sources: Indices
    irregular: frozenset[int] = frozenset()
    mix: tuple[float, ...] = (1.0,)
    link: Callable[[Floats], Floats] | None = None


def as_arrays(function: Network | Trees) -> Network | Forest:
    return function.forest if isinstance(function, Trees) else function


def input_sources(features: Sequence[Feature]) -> Indices:
    """The feature behind each column of `model_inputs`."""
    return Standardiser(features).sources

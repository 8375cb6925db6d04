"""What the libraries' flat forms have in common."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.flat import FlatModel
from ceils_core.models.network import Network
from ceils_core.types import Floats

Link: TypeAlias = Callable[[Floats], Floats]


def kind_in(library: str, part: Any) -> str:
    """The name of its type, if that is the library's own."""
    return type(part).__name__ if type(part).__module__.partition(".")[0] == library else ""


def unchanged(values: Floats) -> Floats:
    return values


def as_numbers(table: pd.DataFrame) -> Floats:
    return np.column_stack([cast(table[name], np.dtype(float)) for name in table])


def line(weights: Any, bias: Any) -> Network:
    """`weights` has a line for each output."""
    matrix = np.atleast_2d(np.asarray(weights, dtype=float)).T
    return Network(((matrix, np.zeros(matrix.shape[1]) + bias),))


def for_output(flat: FlatModel, output: Output) -> FlatModel:
    """Given a form that scores a number, or the second of two labels."""
    return for_first_label(flat) if (output.column, output.width) == (0, 2) else flat


def for_first_label(flat: FlatModel) -> FlatModel:
    link = flat.link
    assert link
    return replace(flat, mix=tuple(-x for x in flat.mix), link=lambda x: 1 - link(-x))

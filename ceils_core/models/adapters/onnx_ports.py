"""An ONNX model's inputs and outputs, as columns of a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.model_file import (
    MAX_INPUTS,
    Array,
    Output,
    as_matrix,
    decision_for,
    numbered_inputs,
    predictions,
    probability_of,
)
from ceils_core.models.adapters.onnx_graph import Graph
from ceils_core.types import Label

FLOAT_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(float16)": "f2"}
TYPES = (
    FLOAT_TYPES
    | {f"tensor({u}int{bits})": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
    | {"tensor(bool)": "bool", "tensor(string)": "object"}
)
LARGEST_FIXED_BATCH = 100_000


@dataclass(frozen=True)
class Feed:
    """One input tensor."""

    tensor: str
    columns: tuple[str, ...]
    dtype: np.dtype[Any]
    rank: int
    batch: int | None  # The only number of rows that it takes, if there is one.

    def shaped(self, matrix: Array) -> Array:
        return matrix.reshape(matrix.shape[: self.rank])


@dataclass(frozen=True)
class Reading:
    """Where one output's numbers lie in an output tensor."""

    tensor: str
    column: int = 0
    width: int = 1
    key: Label = None  # The class to take from a ZipMap, or to compare the chosen one with.

    def numbers(self, result: Any, rows: int) -> Array:
        if isinstance(result, list):
            result = np.array([by_label[self.key] for by_label in result], dtype=np.float32)
        elif self.key is not None:
            result = result == self.key
        return as_matrix(result, rows, self.width)[:, self.column]


def feed_for(port: Any, is_alone: bool) -> Feed:
    name, shape = port.name, port.shape
    if port.type not in TYPES:
        raise InputError(f"its input {quote(name)} takes {port.type}, not numbers or text.")
    if len(shape) > 2:
        raise InputError(
            f"its input {quote(name)} has {len(shape)} dimensions, like an image or a sequence. "
            "Only models of a table's rows can be explained."
        )
    batch, width = [*shape, 1, 1][:2]
    if not isinstance(width, int) or width < 1:
        raise InputError(
            f"its input {quote(name)} doesn't say how many columns it takes. Export it with a "
            "fixed number."
        )
    if isinstance(batch, int) and batch > LARGEST_FIXED_BATCH:
        raise InputError(f"it takes {batch:,} rows at a time. Export it for any number of rows.")
    columns = (name,) if width == 1 else numbered_inputs(width, "input" if is_alone else name)
    fixed = batch if isinstance(batch, int) and batch > 0 else None
    return Feed(name, columns, np.dtype(TYPES[port.type]), len(shape), fixed)


def readings_for(ports: Sequence[Any], graph: Graph) -> tuple[list[Label], dict[Output, Reading]]:
    """The model's classes and its outputs, probabilities first."""
    choices = [p for p in ports if p.type not in FLOAT_TYPES and graph.labels(p.name)]
    labels = graph.labels(choices[0].name) if choices else []
    # An SVM's margins are left out, as their sign differs from one converter to another.
    scored = [p for p in ports if p.type in FLOAT_TYPES or p.type.startswith("seq(map(")]
    margins = [port for port in scored if graph.gives_margins(port.name)]
    usable = [port for port in ports if port not in margins]
    maps = [port for port in usable if port in choices and port in scored]
    numbers = [p for p in usable if p not in choices and TYPES.get(p.type, "object") != "object"]
    by_class = [port for port in numbers if _width(port, len(labels)) == len(labels) > 1]

    readings: dict[Output, Reading] = {}
    if maps:
        name = maps[0].name
        readings = {probability_of(label): Reading(name, key=label) for label in graph.labels(name)}
    elif by_class:
        numbers.remove(port := by_class[0])
        for j, label in enumerate(labels):
            readings[probability_of(label)] = Reading(port.name, j, len(labels))
    elif choices and choices[0] not in margins:
        readings = {decision_for(label): Reading(choices[0].name, key=label) for label in labels}
    for port in numbers:
        width = _width(port, 1)
        outputs = predictions(width, "prediction" if len(ports) == 1 else port.name)
        readings |= {output: Reading(port.name, j, width) for j, output in enumerate(outputs)}
    return labels, readings


def _width(port: Any, if_unknown: int) -> int:
    """How many numbers an output gives a row, or 0 if they don't form a row of a table."""
    sizes = [size for size in port.shape[1:] if size != 1]
    if not sizes:
        return 1
    if len(sizes) > 1:
        return 0
    if not isinstance(sizes[0], int):
        return if_unknown
    return sizes[0] if sizes[0] <= MAX_INPUTS else 0

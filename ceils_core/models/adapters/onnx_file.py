"""An ONNX model, scored by ONNX Runtime."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.adapters.imported_model import (
    MAX_INPUTS,
    Array,
    ImportedModel,
    Output,
    as_rows,
    decisions,
    numbered_inputs,
    predictions,
    probabilities,
)
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.adapters.onnx_margins import Graph, gives_margins, signed_margin
from ceils_core.models.adapters.safety.onnx_graph import load_graph
from ceils_core.types import Label

FLOAT_TYPES = {"tensor(float)": "float32", "tensor(double)": "float64", "tensor(float16)": "f2"}
TYPES = (
    FLOAT_TYPES
    | {f"tensor({u}int{bits})": f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64)}
    | {"tensor(bool)": "bool", "tensor(string)": "object"}
)
MAX_FIXED_BATCH = 100_000
LOG_ONLY_FATAL = 4


@dataclass(frozen=True)
class InputTensor:
    name: str
    columns: tuple[str, ...]
    dtype: np.dtype[Any]
    rank: int
    batch: int | None  # The only number of rows that it takes, if there is one.


@dataclass(frozen=True, eq=False, repr=False)
class OnnxFile(ImportedModel):
    is_converted = True

    session: Any
    tensors: tuple[InputTensor, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        """A session can't travel to a worker, so the worker opens the file itself."""
        return open_onnx, (self.content, self.name)

    def _run(self, table: pd.DataFrame, source: str) -> Array:
        matrices = [
            np.column_stack([cast(table[column], tensor.dtype) for column in tensor.columns])
            for tensor in self.tensors
        ]
        rows = len(table)
        batch = next((tensor.batch for tensor in self.tensors if tensor.batch), rows)
        if spare := -rows % batch:
            matrices = [np.vstack([m, m[-1:].repeat(spare, axis=0)]) for m in matrices]
        scores = [
            self._run_batch([matrix[start : start + batch] for matrix in matrices], source)
            for start in range(0, rows, batch)
        ]
        return np.concatenate(scores)[:rows]

    def _run_batch(self, matrices: list[Array], source: str) -> Array:
        pairs = zip(self.tensors, matrices, strict=True)
        given = {tensor.name: m.reshape(m.shape[: tensor.rank]) for tensor, m in pairs}
        try:
            (result,) = self.session.run([source], given)
        except Exception as error:
            if "Unknown Category" not in str(error):
                raise
            levels = [name for x in self.tensors if x.dtype.kind != "f" for name in x.columns]
            raise InputError(
                "The model met a level that it was not trained on, in one of "
                f"{listing(levels or self.inputs)}."
            ) from error
        outputs = [output for output in self.outputs if output.source == source]
        if isinstance(result, list):  # A ZipMap gives a dict for each row.
            keys = self.labels if outputs[0].label is None else [x.label for x in outputs]
            return np.array([[row[key] for key in keys] for row in result], dtype=np.float32)
        return as_rows(result, len(matrices[0]), outputs[0].width)


def open_onnx(content: bytes, name: str) -> OnnxFile:
    graph = load_graph(content)  # First, as ONNX Runtime would read the files that it points to.
    session = _session(content)
    inputs = session.get_inputs()
    tensors = tuple(_input_tensor(x, is_alone=len(inputs) == 1) for x in inputs)
    labels, outputs = _outputs(session.get_outputs(), Graph(graph))
    return OnnxFile(
        name=name,
        content=content,
        inputs=tuple(column for tensor in tensors for column in tensor.columns),
        named=all(len(tensor.columns) == 1 for tensor in tensors),
        outputs=tuple(outputs),
        labels=tuple(labels),
        notes=(),
        session=session,
        tensors=tensors,
    )


def _session(content: bytes) -> Any:
    # Official builds report usage to Microsoft unless this is set before they are imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = LOG_ONLY_FATAL
    # Left to guess, it could read the bytes in a format other than the one that was checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    return onnxruntime.InferenceSession(
        content,
        options,
        providers=["CPUExecutionProvider"],
        enable_fallback=False,
        read_config_from_model=False,
    )


def _input_tensor(declared: Any, is_alone: bool) -> InputTensor:
    name, shape = declared.name, declared.shape
    if declared.type not in TYPES:
        raise InputError(f"its input {quote(name)} takes {declared.type}, not numbers or text.")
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
    if isinstance(batch, int) and batch > MAX_FIXED_BATCH:
        raise InputError(f"it takes {batch:,} rows at a time. Export it for any number of rows.")
    columns = (name,) if width == 1 else numbered_inputs(width, "input" if is_alone else name)
    fixed = batch if isinstance(batch, int) and batch > 0 else None
    return InputTensor(name, columns, np.dtype(TYPES[declared.type]), len(shape), fixed)


def _outputs(declared: Sequence[Any], graph: Graph) -> tuple[list[Label], list[Output]]:
    """The model's classes and its outputs, with probabilities or a margin first."""
    classes = {x.name: _classes(graph, x.name) for x in declared if x.type not in FLOAT_TYPES}
    choices = [x for x in declared if classes.get(x.name)]
    labels = classes[choices[0].name] if choices else []
    maps = [x for x in choices if x.type.startswith("seq(map(")]
    pickers = [x for x in choices if x not in maps]
    numbers = [x for x in declared if x not in choices and TYPES.get(x.type, "object") != "object"]
    by_class = maps + [x for x in numbers if _width(x.shape, len(labels)) == len(labels) > 1]
    chances = [x for x in by_class if not gives_margins(graph, x.name)]

    outputs = []
    if chances:
        outputs = probabilities(chances[0].name, classes.get(chances[0].name) or labels)
    elif pickers:
        if len(labels) == 2:
            scores = [x for x in maps if classes[x.name] == labels] + numbers
            signed = (signed_margin(graph, x.name, pickers[0].name, labels[1]) for x in scores)
            outputs = [output for output in signed if output][:1]
        outputs += decisions(pickers[0].name, labels)
    # Other margins are left out, since nothing says where their boundary is.
    taken = {output.source for output in outputs}
    numbers = [x for x in numbers if x.name not in taken and (x in chances or x not in by_class)]
    for x in numbers:
        stem = "prediction" if len(declared) == 1 else x.name
        outputs += predictions(x.name, _width(x.shape, 1), stem)
    return labels, outputs


def _width(shape: Sequence[Any], if_unknown: int) -> int:
    """How many numbers an output gives a row, or 0 if they don't form a row of a table."""
    sizes = [size for size in shape[1:] if size != 1] or [1]
    if len(sizes) > 1:
        return 0
    if not isinstance(sizes[0], int):
        return if_unknown
    return sizes[0] if sizes[0] <= MAX_INPUTS else 0


def _classes(graph: Graph, output: str) -> list[Label]:
    """Those that an output chooses from or is keyed by, in the model's order."""
    from onnx import TensorProto

    label_types = (TensorProto.INT32, TensorProto.INT64, TensorProto.STRING)
    constants = {name for name, x in graph.constants.items() if x.data_type in label_types}
    for node in graph.lineage(output):
        for x in node.attribute:
            if x.name.startswith("classlabels_") and (x.strings or x.ints):
                return [text.decode() for text in x.strings] or list(x.ints)
        if node.op_type == "ArrayFeatureExtractor" and node.input[0] in constants:
            return graph.constant(node.input[0]).tolist()
    return []

"""An ONNX model, scored by ONNX Runtime."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.casting import cast
from ceils_core.models.adapters.model_file import Array, ModelFile
from ceils_core.models.adapters.onnx_graph import Graph
from ceils_core.models.adapters.onnx_ports import Feed, Reading, feed_for, readings_for

LOG_ONLY_FATAL = 4


@dataclass(frozen=True, eq=False, repr=False)
class OnnxFile(ModelFile):
    session: Any
    feeds: tuple[Feed, ...]
    readings: dict[str, Reading]

    def __reduce__(self) -> tuple[Any, ...]:
        """A session can't travel to a worker, so the worker opens the file itself."""
        return open_onnx, (self.content, self.name)

    def _scores(self, table: pd.DataFrame, output: str) -> Array:
        matrices = [
            np.column_stack([cast(table[column], feed.dtype) for column in feed.columns])
            for feed in self.feeds
        ]
        rows = len(table)
        batch = next((feed.batch for feed in self.feeds if feed.batch), rows)
        if spare := -rows % batch:
            matrices = [np.vstack([m, m[-1:].repeat(spare, axis=0)]) for m in matrices]
        scores = [
            self._run([matrix[start : start + batch] for matrix in matrices], self.readings[output])
            for start in range(0, rows, batch)
        ]
        return np.concatenate(scores)[:rows]

    def _run(self, matrices: list[Array], reading: Reading) -> Array:
        given = {f.tensor: f.shaped(m) for f, m in zip(self.feeds, matrices, strict=True)}
        try:
            (result,) = self.session.run([reading.tensor], given)
        except Exception as error:
            if "Unknown Category" not in str(error):
                raise
            levels = [c for feed in self.feeds if feed.dtype.kind != "f" for c in feed.columns]
            raise InputError(
                "The model met a level that it was not trained on, in one of "
                f"{listing(levels or self.inputs)}."
            ) from error
        return reading.numbers(result, len(matrices[0]))


def open_onnx(content: bytes, name: str) -> OnnxFile:
    graph = Graph(content)  # First, as ONNX Runtime would read the files that a model points to.
    session = _session(content)
    ports = session.get_inputs()
    feeds = tuple(feed_for(port, is_alone=len(ports) == 1) for port in ports)
    labels, readings = readings_for(session.get_outputs(), graph)
    return OnnxFile(
        name=name,
        content=content,
        inputs=tuple(column for feed in feeds for column in feed.columns),
        named=all(len(feed.columns) == 1 for feed in feeds),
        outputs=tuple(readings),
        labels=tuple(labels),
        notes=(),
        session=session,
        feeds=feeds,
        readings={output.name: reading for output, reading in readings.items()},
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

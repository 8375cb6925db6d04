"""Small models and files that the adapters' tests share."""

import io
import zipfile
from functools import cache

import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper, numpy_helper
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
)
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import ceils_core as ceils
from ceils_core.models.adapters.read import open_model
from tests.model_files import (
    CATEGORIES,
    as_onnx,
    as_skops,
    loans_inputs,
    loans_table,
    one_hot,
)

APPROVED = "probability of approved"

ROWS, DECISIONS = loans_inputs().head(200), loans_table()["decision"].head(200)

MATRIX = StandardScaler().fit_transform(ROWS.drop(columns=CATEGORIES))

FLOAT = TensorProto.FLOAT


@cache
def histogram_pipeline():
    """Shared, so don't change it."""
    trees = HistGradientBoostingClassifier(max_iter=20, random_state=0)
    return one_hot(trees).fit(loans_inputs(), loans_table()["decision"])


def logistic():
    return one_hot(StandardScaler(), LogisticRegression())


def opened(model, form, frame=ROWS, **options):
    content = as_skops(model) if form == "skops" else as_onnx(model, frame, **options)
    return open_model(content, "model")


def offered(file):
    return [(output.name, output.label) for output in file.outputs]


def check_refused(content, message):
    with pytest.raises(ceils.InputError, match=f"'upload' .*{message}"):
        open_model(content, "upload")


def on_matrix(file, output):
    return file.predict(pd.DataFrame(MATRIX, columns=file.inputs), output)


def built(nodes, inputs, outputs, weights=(), ml=3):
    """An ONNX file from (name, type, shape) for each input and output."""
    ports = [[helper.make_tensor_value_info(*port) for port in side] for side in (inputs, outputs)]
    graph = helper.make_graph(nodes, "model", *ports, initializer=weights)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", ml)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def sigmoid(batch=None):
    weights = numpy_helper.from_array(np.float32([[1], [-2]]), "w")
    nodes = [
        helper.make_node("MatMul", ["x", "w"], ["z"]),
        helper.make_node("Sigmoid", ["z"], ["y"]),
    ]
    return built(nodes, [("x", FLOAT, [batch, 2])], [("y", FLOAT, [batch, 1])], [weights])


def echo(kind, shape=(None,), names=("x",), gives=TensorProto.DOUBLE):
    node = helper.make_node("Cast", [names[0]], ["y"], to=gives)
    return built([node], [(name, kind, shape) for name in names], [("y", gives, shape)])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def with_lambda():
    return make_pipeline(FunctionTransformer(lambda x: x), LinearRegression()).fit(MATRIX, MATRIX)

import numpy as np
import onnx
import pandas as pd
import pytest
from onnx import helper, numpy_helper
from sklearn.ensemble import (
    GradientBoostingRegressor,
)

import ceils_core as ceils
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.examples import (
    FLOAT,
    MATRIX,
    ROWS,
    built,
    check_refused,
    on_matrix,
    opened,
    sigmoid,
)
from tests.model_files import (
    as_onnx,
    loans_pipeline,
)


@pytest.mark.parametrize("place", ["weights", "sparse weights", "subgraph", "function"])
def test_external_data_is_refused_wherever_it_lies(place):
    weights = numpy_helper.from_array(np.float32([[1], [2]]), "v")
    onnx.external_data_helper.set_external_data(weights, "weights.bin")
    weights.ClearField("raw_data")
    model = onnx.load_from_string(sigmoid())
    if place == "weights":
        model.graph.initializer.append(weights)
    elif place == "sparse weights":
        model.graph.sparse_initializer.add(values=weights)
    elif place == "subgraph":
        model.graph.node.add().attribute.add().g.initializer.append(weights)
    else:
        model.functions.add().attribute_proto.add(t=weights)
    check_refused(model.SerializeToString(), "external data")


def test_a_loop_is_refused():
    check_refused(built([helper.make_node("Loop", [], [])], [], []), "Loop")


def test_trees_with_no_split_are_scored():
    constant = GradientBoostingRegressor(n_estimators=2).fit(MATRIX, np.ones(len(MATRIX)))
    assert (on_matrix(opened(constant, "onnx", MATRIX), "prediction") == 1).all()


def test_an_onnx_tree_that_leads_back_to_its_root_is_refused():
    model = onnx.load_from_string(as_onnx(loans_pipeline(), ROWS))
    attributes = {a.name: a for node in model.graph.node for a in node.attribute}
    attributes["nodes_truenodeids"].ints[1] = 0
    with pytest.raises(ceils.InputError, match="trees is damaged"):
        open_model(model.SerializeToString(), "model")


def test_the_newer_tree_operator_is_checked_too():
    def two_splits(ends_in_leaf):
        node = helper.make_node(
            "TreeEnsemble",
            ["x"],
            ["y"],
            domain="ai.onnx.ml",
            n_targets=1,
            tree_roots=[0],
            nodes_featureids=[0, 0],
            nodes_modes=numpy_helper.from_array(np.uint8([0, 0])),
            nodes_splits=numpy_helper.from_array(np.float32([2, 1])),
            nodes_truenodeids=[1, 0],
            nodes_trueleafs=[0, int(ends_in_leaf)],
            nodes_falsenodeids=[2, 1],
            nodes_falseleafs=[1, 1],
            leaf_targetids=[0, 0, 0],
            leaf_weights=numpy_helper.from_array(np.float32([10, 20, 30])),
        )
        return built([node], [("x", FLOAT, [None, 1])], [("y", FLOAT, [None, 1])], ml=5)

    file = open_model(two_splits(ends_in_leaf=True), "model")
    assert file.predict(pd.DataFrame({"x": [1, 2, 3]}), "prediction").tolist() == [10, 20, 30]
    with pytest.raises(ceils.InputError, match="trees is damaged"):
        open_model(two_splits(ends_in_leaf=False), "model")

"""What ONNX Runtime would load but must not: paths to other files, loops, and circular trees."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ceils_core.errors import InputError
from ceils_core.models.adapters.imported_model import Array

SIDES = ("true", "false")


def load_graph(content: bytes) -> Any:
    """The model's `GraphProto`, once all its subgraphs and functions have been checked too."""
    import onnx

    model = onnx.load_model_from_string(content)
    for part in _messages(model):
        if isinstance(part, onnx.TensorProto) and (part.external_data or part.data_location):
            raise InputError(
                "its weights are in another file (external data). Save it as one file: "
                'onnx.save(onnx.load("model.onnx"), "whole.onnx").'
            )
        if isinstance(part, onnx.NodeProto):
            if part.op_type == "Loop":
                raise InputError("it has a Loop, which might never end. Export it without one.")
            if part.op_type.startswith("TreeEnsemble") and _has_cycle(*_branches(part)):
                raise InputError("one of its trees is damaged. Export the model again.")
    return model.graph


def _messages(message: Any) -> Iterator[Any]:
    """onnx's own search for external data misses sparse tensors and functions' defaults."""
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for child in [value] if hasattr(value, "ListFields") else value:
                yield from _messages(child)


def _branches(ensemble: Any) -> tuple[Array, Array]:
    """The parent and the child of each branch."""
    # A list that a function's caller fills in can't be checked here, so it counts as missing.
    lists = {x.name: x for x in ensemble.attribute if not x.ref_attr_name}

    def integers(name: str) -> Array:
        return np.array(lists[f"nodes_{name}"].ints, dtype=np.int64)

    if ensemble.op_type == "TreeEnsemble":  # It lists the splits of all its trees together.
        parents = {side: np.flatnonzero(integers(f"{side}leafs") == 0) for side in SIDES}
        children = [integers(f"{side}nodeids")[parents[side]] for side in SIDES]
        return np.concatenate(list(parents.values())), np.concatenate(children)
    # The older classifier and regressor number the nodes within each tree.
    splits = np.array([mode != b"LEAF" for mode in lists["nodes_modes"].strings])
    trees = integers("treeids")[splits] << 32
    children = [trees + integers(f"{side}nodeids")[splits] for side in SIDES]
    return np.tile(trees + integers("nodeids")[splits], 2), np.concatenate(children)


def _has_cycle(parents: Array, children: Array) -> bool:
    nodes, ends = np.unique(np.concatenate([parents, children]), return_inverse=True)
    links = coo_array((np.ones(len(parents)), np.split(ends, 2)), shape=(len(nodes), len(nodes)))
    components, _ = connected_components(links.tocsr(), connection="strong")
    return bool(components < len(nodes) or (parents == children).any())

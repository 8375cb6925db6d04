"""What ONNX Runtime doesn't tell: whether a file is safe to load, and its classes.

Field numbers are those of onnx.proto.
"""

from dataclasses import dataclass

import numpy as np

from ceils_core.errors import InputError
from ceils_core.models.adapters.onnx_trees import check_trees
from ceils_core.models.adapters.protobuf import Message
from ceils_core.types import Label

MODEL_GRAPH, GRAPH_NODE, GRAPH_INITIALIZER = 7, 1, 5
NODE_INPUT, NODE_OUTPUT, NODE_OPERATOR, NODE_ATTRIBUTE = 1, 2, 4, 5
ATTRIBUTE_NAME, ATTRIBUTE_TEXT, ATTRIBUTE_INTEGERS, ATTRIBUTE_TEXTS = 1, 4, 8, 9
TENSOR_TYPE, TENSOR_NAME, TENSOR_RAW, TENSOR_EXTERNAL, TENSOR_LOCATION = 2, 8, 9, 13, 14
TENSOR_INT32S, TENSOR_TEXTS, TENSOR_INT64S = 5, 6, 7
INTEGER_TYPES = {6: "<i4", 7: "<i8"}
# For each kind of message, the fields under which a tensor or a node can lie.
CHILDREN = {
    "model": {7: "graph", 20: "training", 25: "function"},
    "training": {1: "graph", 2: "graph"},
    "function": {7: "node", 11: "attribute"},
    "graph": {1: "node", 5: "tensor", 15: "sparse"},
    "node": {5: "attribute"},
    "attribute": {5: "tensor", 6: "graph", 10: "tensor", 11: "graph", 22: "sparse", 23: "sparse"},
    "sparse": {1: "tensor", 2: "tensor"},
    "tensor": {},
}
KEEP_VALUES = ("Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten", "ZipMap")


@dataclass(frozen=True)
class Node:
    operator: str
    inputs: list[str]
    attributes: dict[str, Message]

    @property
    def labels(self) -> list[Label]:
        for name, attribute in self.attributes.items():
            if name.startswith("classlabels_"):
                numbers = attribute.integers(ATTRIBUTE_INTEGERS).tolist()
                return attribute.texts(ATTRIBUTE_TEXTS) or numbers
        return []


class Graph:
    def __init__(self, content: bytes) -> None:
        self._producers: dict[str, Node] = {}
        self._tensors: dict[str, Message] = {}
        model = Message(content)
        _check(model, "model")
        if MODEL_GRAPH not in model.fields:
            raise ValueError("There is no graph in it")
        for graph in model.messages(MODEL_GRAPH):
            self._tensors |= {t.text(TENSOR_NAME): t for t in graph.messages(GRAPH_INITIALIZER)}
            for node in graph.messages(GRAPH_NODE):
                self._producers |= dict.fromkeys(node.texts(NODE_OUTPUT), _node(node))

    def labels(self, output: str) -> list[Label]:
        """The classes that an output chooses from or is keyed by, in the model's order."""
        for node in self._lineage(output, KEEP_VALUES):
            if node.labels:
                return node.labels
            if node.operator == "ArrayFeatureExtractor" and node.inputs[0] in self._tensors:
                return _labels_in(self._tensors[node.inputs[0]])
        return []

    def gives_margins(self, output: str) -> bool:
        """True for the scores of a classifier that has no probabilities, such as a plain SVM."""
        for node in self._lineage(output, (*KEEP_VALUES, "ArrayFeatureExtractor")):
            if node.operator == "SVMClassifier":
                return "prob_a" not in node.attributes
            if node.operator == "LinearClassifier":
                transform = node.attributes.get("post_transform")
                return transform is None or transform.text(ATTRIBUTE_TEXT) == "NONE"
        return False

    def _lineage(self, name: str, through: tuple[str, ...]) -> list[Node]:
        """The nodes that hand a value on unchanged, back to the one that computes it."""
        nodes: list[Node] = []
        while name in self._producers and len(nodes) < len(self._producers):
            nodes.append(node := self._producers[name])
            if node.operator not in through:
                break
            name = node.inputs[0]
        return nodes


def _node(message: Message) -> Node:
    attributes = {a.text(ATTRIBUTE_NAME): a for a in message.messages(NODE_ATTRIBUTE)}
    return Node(message.text(NODE_OPERATOR), message.texts(NODE_INPUT), attributes)


def _check(message: Message, kind: str) -> None:
    if kind == "tensor" and (
        TENSOR_EXTERNAL in message.fields
        or (TENSOR_LOCATION in message.fields and any(message.integers(TENSOR_LOCATION)))
    ):
        raise InputError(
            "its weights are in another file (external data). Save it as one file: "
            'onnx.save(onnx.load("model.onnx"), "whole.onnx").'
        )
    if kind == "node":
        _check_ends(_node(message))
    for field, child_kind in CHILDREN[kind].items():
        for child in message.messages(field):
            _check(child, child_kind)


def _check_ends(node: Node) -> None:
    if node.operator == "Loop":
        raise InputError("it has a Loop, which might never end. Export it without one.")
    if node.operator.startswith("TreeEnsemble"):
        integers = {
            name: attribute.integers(ATTRIBUTE_INTEGERS)
            for name, attribute in node.attributes.items()
            if name.startswith("nodes_") and name.endswith(("nodeids", "treeids", "leafs"))
        }
        check_trees(integers, node.attributes["nodes_modes"].texts(ATTRIBUTE_TEXTS))


def _labels_in(tensor: Message) -> list[Label]:
    dtype = INTEGER_TYPES.get(tensor.integers(TENSOR_TYPE)[-1])
    if dtype is None:
        return tensor.texts(TENSOR_TEXTS)
    listed = tensor.integers(TENSOR_INT32S).tolist() + tensor.integers(TENSOR_INT64S).tolist()
    return listed or np.frombuffer(tensor.raw(TENSOR_RAW), dtype).tolist()

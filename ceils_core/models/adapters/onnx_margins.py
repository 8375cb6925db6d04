"""Telling an ONNX classifier's margins from probabilities, which exporters name alike."""

from typing import Any

import numpy as np

from ceils_core.models.adapters.imported_model import Array, Output, margin
from ceils_core.types import Label

PASS_THROUGH = ("Identity", "Cast", "Reshape", "Squeeze", "Unsqueeze", "Flatten", "ZipMap")
# Whatever goes into one of these, what comes out is no margin.
BOUNDING = {
    *("Sigmoid", "HardSigmoid", "Softmax", "Hardmax", "Exp", "Erf", "Tanh", "Clip"),
    *("ArgMax", "ArgMin", "TopK", "Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"),
    *("Reciprocal", "Shape", "Size"),
}
TREE_NUMBERS = ("class_weights", "target_weights", "leaf_weights", "base_values")


class Graph:
    def __init__(self, graph: Any) -> None:
        self.producers = {output: node for node in graph.node for output in node.output}
        self.constants = {x.name: x for x in graph.initializer}
        self.inputs = {x.name for x in graph.input} - set(self.constants)

    def lineage(self, name: str, through: tuple[str, ...] = PASS_THROUGH) -> list[Any]:
        """The nodes that hand a value on, back to the one that computes it."""
        nodes = []
        while node := self.producers.get(name):  # ONNX Runtime has refused any cycle.
            nodes.append(node)
            if node.op_type not in through:
                break
            name = node.input[0]
        return nodes

    def maker(self, name: str) -> Any:
        return next(reversed(self.lineage(name)), None)

    def constant(self, name: str) -> Array:
        """Flat, and empty if the value is computed."""
        from onnx.numpy_helper import to_array

        return to_array(self.constants[name]).ravel() if name in self.constants else np.empty(0)

    def negated(self, node: Any) -> str | None:
        """The value whose sign a node turns, if that is what it does."""
        if node and node.op_type == "Mul" and self.constant(node.input[1]).tolist() == [-1]:
            return node.input[0]
        return None


def gives_margins(graph: Graph, output: str) -> bool:
    """True unless every path from the inputs passes a step that yields probabilities or votes."""
    waiting, seen = [output], {output}
    while waiting:
        name = waiting.pop()
        if name in graph.inputs:
            return True
        node = graph.producers.get(name)
        if node is None or _is_bounded(node):
            continue
        is_signed = node.op_type in ("Mul", "Where") and any(
            (graph.constant(x) < 0).any() for x in node.input
        )
        if is_signed or node.op_type.startswith(("TreeEnsemble", "Linear", "SVM")):
            return True
        waiting += set(node.input) - seen
        seen.update(node.input)
    return False


def signed_margin(graph: Graph, output: str, label_output: str, label: Label) -> Output | None:
    """The part of a margin that is above 0 just when the model picks the second of two labels."""
    node, picker = graph.maker(output), graph.maker(label_output)
    if node is None or picker is None:
        return None
    column, width = 1, 2
    if node.op_type == "ArrayFeatureExtractor" and graph.constant(node.input[1]).tolist() == [1]:
        node, column, width = graph.maker(node.input[0]), 0, 1
    elif turned := graph.negated(node):
        node, column = graph.maker(turned), 0
    if node is None or not _picks_by_sign(graph, node, picker):
        return None
    if node.op_type == "SVMClassifier":  # Its columns are the other way round.
        if width == 1:
            return None
        column = 1 - column
    return margin(output, label, column, width)


def _attributes(node: Any) -> dict[str, Any]:
    from onnx import TensorProto, helper, numpy_helper

    values = {
        x.name.removesuffix("_as_tensor"): helper.get_attribute_value(x) for x in node.attribute
    }
    return {
        name: numpy_helper.to_array(value) if isinstance(value, TensorProto) else value
        for name, value in values.items()
    }


def _is_bounded(node: Any) -> bool:
    if node.op_type in BOUNDING:
        return True
    attributes = _attributes(node)
    if attributes.get("post_transform", 0) not in (b"NONE", 0) or attributes.get("prob_a"):
        return True
    # A forest's leaves hold shares of the vote, and a booster's hold signed steps.
    return node.op_type.startswith("TreeEnsemble") and all(
        np.min(attributes.get(name, 0), initial=0) >= 0 for name in TREE_NUMBERS
    )


def _picks_by_sign(graph: Graph, node: Any, picker: Any) -> bool:
    """Whether `node` gives a margin and its opposite, and `picker` goes by their sign."""
    if node.op_type == "Concat":
        is_pair = (
            len(node.input) == 2 and graph.negated(graph.maker(node.input[0])) == node.input[1]
        )
        index = graph.maker(picker.input[1]) if picker.op_type == "ArrayFeatureExtractor" else None
        is_largest = index and index.op_type == "ArgMax" and graph.maker(index.input[0]) == node
        return bool(is_pair and is_largest)
    if node != picker or _is_bounded(node):
        return False
    attributes = _attributes(node)
    if node.op_type == "LinearClassifier":
        halves = [np.array_split(attributes.get(x, []), 2) for x in ("coefficients", "intercepts")]
        return all(np.array_equal(first, -second) for first, second in halves)
    if node.op_type == "TreeEnsembleClassifier":
        is_one_sum = len(set(attributes["class_ids"])) == 1
        has_one_base = len(attributes.get("base_values", ())) < 2
        return is_one_sum and has_one_base and bool(np.min(attributes["class_weights"]) < 0)
    return node.op_type == "SVMClassifier" and bool(attributes.get("vectors_per_class"))

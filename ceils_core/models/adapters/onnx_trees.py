"""ONNX Runtime accepts a tree whose branches lead round in a circle, and then never returns."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ceils_core.errors import InputError
from ceils_core.models.adapters.model_file import Array

SIDES = ("true", "false")


def check_trees(integers: dict[str, Array], modes: list[str]) -> None:
    """`integers` are a tree ensemble's lists of whole numbers, by attribute."""
    parents, children = _branches_by_id(integers, modes) if modes else _branches_by_place(integers)
    nodes, ends = np.unique(np.concatenate([parents, children]), return_inverse=True)
    if len(nodes) == 0:
        return
    links = coo_array((np.ones(len(parents)), np.split(ends, 2)), shape=(len(nodes), len(nodes)))
    groups, _ = connected_components(links.tocsr(), connection="strong")
    if groups < len(nodes) or (parents == children).any():
        raise InputError("one of its trees is damaged. Export the model again.")


def _branches_by_id(integers: dict[str, Array], modes: list[str]) -> tuple[Array, Array]:
    """TreeEnsembleClassifier and TreeEnsembleRegressor number the nodes within each tree."""
    splits = np.array([mode != "LEAF" for mode in modes])
    trees = integers["nodes_treeids"][splits] << 32
    children = [trees + integers[f"nodes_{side}nodeids"][splits] for side in SIDES]
    return np.tile(trees + integers["nodes_nodeids"][splits], 2), np.concatenate(children)


def _branches_by_place(integers: dict[str, Array]) -> tuple[Array, Array]:
    """TreeEnsemble lists the splits of all its trees together, and the leaves apart."""
    parents = [np.flatnonzero(integers[f"nodes_{side}leafs"] == 0) for side in SIDES]
    children = [integers[f"nodes_{s}nodeids"][p] for s, p in zip(SIDES, parents, strict=True)]
    return np.concatenate(parents), np.concatenate(children)

"""An XGBoost model saved as JSON, read and scored without XGBoost, but in its float32."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.adapters.booster_file import BoosterFile, level_codes, own_codes
from ceils_core.models.adapters.imported_model import (
    MAX_INPUTS,
    Array,
    Output,
    decisions,
    margin,
    numbered_inputs,
    predictions,
    probabilities,
)
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.adapters.safety.json_text import load_json
from ceils_core.models.forest import (
    MAX_CODES,
    MAX_GROUPS,
    MAX_NODES,
    MAX_TREES,
    Forest,
    check_limit,
    join_trees,
)
from ceils_core.models.nodes import LEAF, Nodes
from ceils_core.types import Floats, Indices, Label

LOSSES = ("squarederror", "squaredlogerror", "pseudohubererror", "absoluteerror", "quantileerror")
LINKS = {
    **dict.fromkeys([f"reg:{loss}" for loss in LOSSES], "none"),
    **dict.fromkeys(["reg:linear", "binary:logitraw"], "none"),
    **dict.fromkeys(["count:poisson", "reg:gamma", "reg:tweedie"], "exp"),
    **dict.fromkeys(["binary:logistic", "reg:logistic"], "sigmoid"),
    **dict.fromkeys(["multi:softprob", "multi:softmax"], "softmax"),
    "binary:hinge": "step",
}
PRUNED = 2**31 - 1  # In place of a node's input.
LARGEST_EXPONENT = np.float32(88.7)
NO_NAMES = (
    "The file has only the codes of this category. XGBoost stores the names from version 3.1, "
    "if it is trained on pandas categories."
)
RAW_NOTE = (
    "This model gives log-odds (binary:logitraw). Even odds are at 0, but XGBClassifier.predict "
    "says yes only above 0.5."
)


@dataclass(frozen=True, eq=False, repr=False)
class XGBoostFile(BoosterFile):
    missing: float  # A number that stands for a blank.

    def _is_irregular(self, name: str) -> bool:
        return super()._is_irregular(name) or not (np.isnan(self.missing) or self.missing == 0)

    def read(self, column: pd.Series) -> Floats:
        return self.read_amounts(self._numbers(column))

    def read_amounts(self, amounts: Floats) -> Floats:
        with np.errstate(over="ignore"):
            single = amounts.astype(np.float32)
        single[single == np.float32(self.missing)] = np.nan
        return single.astype(float)

    def _linked(self, sums: Array, source: str) -> Array:
        match "none" if source == "margin" else self.link:
            case "sigmoid":
                chances = 1 / (1 + _exp(np.minimum(-sums, LARGEST_EXPONENT)))
                return np.hstack([1 - chances, chances]) if self.labels else chances
            case "softmax":
                weights = _exp(sums - sums.max(axis=1, keepdims=True))
                return weights / weights.sum(axis=1, keepdims=True, dtype=float).astype(np.float32)
            case "exp":
                return _exp(sums)
            case "step":
                return (sums > 0).astype(int)
        return sums

    def _numbers(self, column: pd.Series) -> Array:
        if column.name in self.levels:
            codes = level_codes(column, self.levels[column.name])
            if (codes < 0).any():  # XGBoost refuses these too.
                raise InputError(
                    f"The model's input {quote(column.name)} was not trained on the level "
                    f"{listing(column[codes < 0].unique())}."
                )
            return codes.astype(np.float32)
        if column.name in self.categories:
            return np.floor(own_codes(column, NO_NAMES).astype(np.float32))
        return cast(column, np.dtype(np.float32))


def open_xgboost(content: bytes, name: str) -> XGBoostFile:
    document = load_json(content.decode("utf-8-sig"))
    learner = document.get("learner") if isinstance(document, dict) else None
    if not isinstance(learner, dict) or "attributes" not in learner:
        raise InputError(
            "it is JSON, but not a model that XGBoost saved. Use XGBoost's "
            'model.save_model("model.json") or LightGBM\'s booster.save_model("model.txt").'
        )
    objective, booster = learner["objective"]["name"], learner["gradient_booster"]
    if booster["name"] not in ("gbtree", "dart"):
        raise InputError(f"its booster is {quote(booster['name'])}, not 'gbtree' or 'dart'.")
    if objective not in LINKS:
        raise InputError(
            f"its objective is {quote(objective)}. Only XGBoost's own objectives for "
            "classification and regression can be read from a file."
        )
    model = booster.get("gbtree", booster)["model"]
    count = int(learner["learner_model_param"]["num_feature"])
    check_limit(count, MAX_INPUTS, "inputs")
    names, types = learner.get("feature_names"), learner.get("feature_types") or [""] * count
    inputs = tuple(map(str, names)) if names else numbered_inputs(count)
    if not len(inputs) == len(types) == count:
        raise InputError("its count of inputs doesn't match their names. Save the model again.")
    forest = _forest(learner, model, count)
    # The settings of the scikit-learn wrapper. Since version 2, they leave out `missing`.
    wrapper = load_json(learner["attributes"].get("scikit_learn", "{}"))
    labels, outputs = _outputs(objective, len(forest.base), wrapper.get("_estimator_type"))
    stored = model.get("cats", {}).get("enc")
    return XGBoostFile(
        name=name,
        content=content,
        inputs=inputs,
        named=bool(names),
        outputs=tuple(outputs),
        labels=labels,
        notes=(RAW_NOTE,) if objective == "binary:logitraw" else (),
        forest=forest,
        link=LINKS[objective],
        levels={
            name: _levels(name, levels, document["version"])
            for name, levels in (zip(inputs, stored, strict=True) if stored else ())
            if levels["values"]
        },
        categories=frozenset(name for name, kind in zip(inputs, types, strict=True) if kind == "c"),
        missing=np.nan if wrapper.get("missing") is None else float(wrapper["missing"]),
    )


def _exp(values: Array) -> Array:
    """As C's expf rounds it. NumPy's own float32 version is less exact."""
    with np.errstate(over="ignore"):
        return np.exp(values, dtype=float).astype(np.float32)


def _outputs(objective: str, groups: int, kind: Any) -> tuple[tuple[Label, ...], list[Output]]:
    if objective.startswith("multi:"):
        labels = tuple(range(groups))
        return labels, probabilities("predict", labels)
    is_binary = objective.startswith("binary:") or kind == "classifier"
    if is_binary and groups > 1:
        raise InputError("it predicts several outcomes at once. Save a model of one outcome.")
    if objective == "binary:hinge":
        return (0, 1), [margin("margin", 1), *decisions("predict", (0, 1))]
    if is_binary and LINKS[objective] == "sigmoid":
        return (0, 1), probabilities("predict", (0, 1))
    if is_binary and objective != "binary:logitraw":
        raise InputError(f"it is a classifier with the objective {quote(objective)}.")
    return (), predictions("predict", groups)


def _levels(name: str, stored: dict[str, Any], version: list[int]) -> tuple[Label, ...]:
    if "offsets" not in stored:
        return tuple(map(int, stored["values"]))
    text = np.array(stored["values"], dtype=np.int64).astype(np.uint8).tobytes()
    offsets = stored["offsets"]
    if offsets != sorted(offsets) or offsets[0] != 0 or offsets[-1] != len(text):
        raise InputError(f"the levels of {quote(name)} are damaged. Save the model again.")
    # These versions count a name's letters but store its bytes, and so lose the end of the list.
    if not text.isascii() and version[:2] <= [3, 2]:
        raise InputError(
            f"the levels of {quote(name)} have letters outside ASCII, which XGBoost 3.1 and 3.2 "
            "garble in the file. Rename them, or pass the model itself to ceils.fit in Python."
        )
    return tuple(text[start:end].decode() for start, end in pairwise(offsets))


def _forest(learner: dict[str, Any], model: dict[str, Any], inputs: int) -> Forest:
    stored, settings = model["trees"], model["gbtree_model_param"]
    check_limit(len(stored), MAX_TREES, "trees")
    check_limit(sum(len(tree["left_children"]) for tree in stored), MAX_NODES, "nodes")
    codes = sum(len(tree.get("categories", ())) for tree in stored)
    check_limit(codes, MAX_CODES, "levels in its splits")
    groups = _integers(model["tree_info"])
    # XGBoost 3.2 keeps the weights of dropped trees beside the model, and 3.4 keeps them in it.
    weights = (learner["gradient_booster"] | model).get("weight_drop", [1] * len(stored))
    if not len(stored) == len(groups) == len(weights) == int(settings["num_trees"]):
        raise InputError("its count of trees doesn't match its trees. Save the model again.")
    with np.errstate(all="ignore"):  # join_trees refuses what isn't finite.
        base = _base(learner["learner_model_param"], LINKS[learner["objective"]["name"]])
        kept = _trees_kept(learner["attributes"], model, len(base))
        trees = [_tree(tree) for tree in stored[:kept]]
        pairs = zip(trees, weights, strict=False)
        trees = [replace(tree, values=tree.values * np.float32(weight)) for tree, weight in pairs]
    return join_trees(trees, groups[:kept], base, inputs)


def _trees_kept(attributes: dict[str, str], model: dict[str, Any], groups: int) -> int:
    """After early stopping, the scikit-learn wrapper predicts with the trees up to the best."""
    if "best_iteration" not in attributes:
        return len(model["trees"])
    rounds = int(attributes["best_iteration"]) + 1
    if "iteration_indptr" in model:
        kept = int(model["iteration_indptr"][rounds])
    elif "num_parallel_tree" in model["gbtree_model_param"]:
        kept = rounds * groups * int(model["gbtree_model_param"]["num_parallel_tree"])
    else:  # Before version 1.6.
        kept = int(attributes["best_ntree_limit"]) * groups
    if rounds < 1 or not 0 < kept <= len(model["trees"]):
        raise InputError("its best iteration is not among its trees. Save the model again.")
    return kept


def _base(settings: dict[str, str], link: str) -> Array:
    """The file has it as a score, not as a sum: one number, or from version 3.1 a list."""
    groups = max(int(settings["num_class"]), int(settings.get("num_target", 1)), 1)
    check_limit(groups, MAX_GROUPS, "outputs")
    scores = np.array(settings["base_score"].strip("[]").split(",", groups), dtype=np.float32)
    if link == "sigmoid":
        # Some versions of XGBoost clip such a score, and others don't.
        if (np.minimum(scores, 1 - scores) < 1e-6).any():
            raise InputError("its base score is within a millionth of 0 or 1, or beyond them.")
        scores = -np.log(1 / scores - 1, dtype=float)
    elif link == "exp":
        scores = np.log(scores, dtype=float)
    return np.broadcast_to(scores, groups).astype(np.float32)


def _integers(values: Any) -> Indices:
    return np.fromiter(values, dtype=np.int64)


def _tree(tree: dict[str, Any]) -> Nodes:
    if int(tree["tree_param"].get("size_leaf_vector", 0)) > 1:
        raise InputError("its leaves are vectors (multi_output_tree), which can't be read.")
    count = int(tree["tree_param"]["num_nodes"])
    keys = ("left_children", "right_children", "split_indices", "default_left", "split_type")
    tree = {"split_type": [0] * len(tree["left_children"]), **tree}  # Absent before version 1.3.
    if any(len(tree[key]) != count for key in (*keys, "split_conditions")):
        raise InputError("a tree's count of nodes doesn't match its nodes. Save the model again.")
    left, right, columns, default_left, kinds = (_integers(tree[key]) for key in keys)
    stated = np.fromiter(tree["split_conditions"], dtype=np.float32)
    is_split = (left != -1) & (columns != PRUNED)
    on_codes = is_split & (kinds == 1)
    if (is_split & ((columns < 0) | (np.isnan(stated) & ~on_codes))).any():
        raise InputError("one of its splits is damaged. Save the model again.")
    # XGBoost sends the listed codes to the right, so those splits change sides.
    return Nodes(
        columns=np.where(is_split, columns, LEAF),
        thresholds=np.where(on_codes, np.nan, _last_below(stated)),
        left=np.where(on_codes, right, left),
        right=np.where(on_codes, left, right),
        blank_left=(default_left != 0) != on_codes,
        zero_is_blank=np.zeros(count, dtype=bool),
        values=stated,
        codes=_codes(tree, np.flatnonzero(on_codes)),
    )


def _last_below(bounds: Array) -> Floats:
    """The largest float64 that is still below each bound once it is rounded to float32."""
    middle = (bounds.astype(float) + np.nextafter(bounds, np.float32(-np.inf))) / 2
    return np.where(middle.astype(np.float32) < bounds, middle, np.nextafter(middle, -np.inf))


def _codes(tree: dict[str, Any], splits: Indices) -> Indices:
    codes, nodes, sizes, starts = (
        _integers(tree.get(f"categories{part}", ()))
        for part in ("", "_nodes", "_sizes", "_segments")
    )
    is_whole = sum(sizes.tolist()) == len(codes) and np.array_equal(starts, sizes.cumsum() - sizes)
    if not is_whole or (sizes < 0).any() or not set(splits) <= set(nodes):
        raise InputError("one of its splits on a category is damaged. Save the model again.")
    return np.column_stack([nodes.repeat(sizes), codes])

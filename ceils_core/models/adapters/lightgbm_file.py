"""A LightGBM model saved as text, read and scored without LightGBM."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.booster_file import BoosterFile, level_codes, own_codes
from ceils_core.models.adapters.imported_model import (
    MAX_INPUTS,
    Array,
    numbered_inputs,
    predictions,
    probabilities,
)
from ceils_core.models.adapters.inputs import cast
from ceils_core.models.adapters.lightgbm_levels import assign_levels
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
from ceils_core.models.nodes import LEAF, ZERO, Nodes
from ceils_core.types import Floats, Indices, Label

LINKS = {
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile", "mape"], "none"),
    **dict.fromkeys(["poisson", "gamma", "tweedie"], "exp"),
    **dict.fromkeys(["binary", "cross_entropy", "multiclassova"], "sigmoid"),
    "multiclass": "softmax",
    "cross_entropy_lambda": "softplus",
}
# A split's decision_type: two flags, and above them what counts as blank.
IS_CATEGORICAL, DEFAULT_LEFT = 1, 2
NOTHING_IS_BLANK, ZERO_IS_BLANK = 0, 1
NO_NAMES = "It was trained on codes for this category, so the file doesn't have their names."


@dataclass(frozen=True, eq=False, repr=False)
class LightGBMFile(BoosterFile):
    slope: float  # Of the sigmoid.
    ignored: frozenset[str]  # Inputs that LightGBM set aside before training, such as constants.

    def takes_amount(self, name: str) -> bool:
        return super().takes_amount(name) and name not in self.ignored

    def _linked(self, sums: Array, source: str) -> Array:
        match self.link:
            case "sigmoid":
                chances = expit(self.slope * sums)
                return chances if sums.shape[1] > 1 else np.hstack([1 - chances, chances])
            case "softmax":
                return softmax(sums, axis=1)
            case "exp":
                with np.errstate(over="ignore"):
                    return np.exp(sums)
            case "softplus":
                return np.logaddexp(0, sums)
            case "square":
                return sums * np.abs(sums)
        return sums

    def read(self, column: pd.Series) -> Floats:
        if column.name in self.ignored:
            return np.zeros(len(column))
        if column.name in self.levels:
            codes = level_codes(column, self.levels[column.name])
            return np.where(codes < 0, np.nan, codes)  # LightGBM takes an unseen level for a blank.
        if column.name in self.categories:
            return np.trunc(own_codes(column, NO_NAMES))
        return cast(column, np.dtype(float))


def open_lightgbm(content: bytes, name: str) -> LightGBMFile:
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    body, _, footer = text.partition("\nend of trees\n")
    _, end, last_line = footer.partition("\nend of parameters\n")
    # Only LightGBM's Python package adds a last line.
    if not end or (last_line.strip() and "pandas_categorical:" not in last_line):
        raise InputError("the file is cut short. Save the model again.")
    check_limit(body.count("\nTree="), MAX_TREES, "trees")
    top, *blocks = body.split("\nTree=")
    header = _fields(top)
    if header["version"] not in ("v2", "v3", "v4"):
        raise InputError(f"it is in LightGBM's format {quote(header['version'])}, not v2 to v4.")
    link, slope, groups = _objective(header)

    count = int(header["max_feature_idx"]) + 1
    check_limit(count, MAX_INPUTS, "inputs")
    names, ranges = (header[key].split(" ", count) for key in ("feature_names", "feature_infos"))
    if not len(names) == len(ranges) == count:
        raise InputError("its count of inputs doesn't match their names. Save the model again.")
    named = names != [f"Column_{place}" for place in range(count)]
    inputs = tuple(names) if named else numbered_inputs(count)
    forest = _forest(header, blocks, groups, count)
    spans = dict(zip(inputs, ranges, strict=True))
    used = {inputs[column] for column in np.unique(forest.nodes.columns) if column != LEAF}
    labels = tuple(range(max(groups, 2))) if link in ("sigmoid", "softmax") else ()
    return LightGBMFile(
        name=name,
        content=content,
        inputs=inputs,
        named=named,
        outputs=tuple(probabilities("predict", labels) or predictions("predict", 1)),
        labels=labels,
        notes=(),
        forest=forest,
        link=link,
        levels=_levels(footer, spans),
        categories=frozenset(x for x, span in spans.items() if not span.startswith(("[", "none"))),
        slope=slope,
        ignored=frozenset(x for x, span in spans.items() if span == "none") - used,
    )


def _levels(footer: str, spans: dict[str, str]) -> dict[str, tuple[Label, ...]]:
    stored = re.search(r"\npandas_categorical:(.*)", footer)
    declared = re.search(r"\n\[categorical_feature: ([\d,]{1,99999})\]", footer)
    places = set(map(int, declared[1].split(","))) if declared else set()
    return assign_levels((stored and load_json(stored[1])) or [], spans, places)


def _fields(block: str) -> dict[str, str]:
    """A sound block has some twenty lines."""
    lines = (line.partition("=") for line in block.split("\n", 100))
    return {key: value for key, _, value in lines}


def _objective(header: dict[str, str]) -> tuple[str, float, int]:
    """The link, the sigmoid's slope and the number of sums."""
    objective, *words = header.get("objective", "custom").split(" ", 10)
    if objective not in LINKS:
        raise InputError(
            f"its objective is {quote(objective[:50])}. Only LightGBM's own objectives for "
            "classification and regression can be read from a file."
        )
    options = dict(word.partition(":")[::2] for word in words)
    link = "square" if LINKS[objective] == "none" and "sqrt" in options else LINKS[objective]
    slope = float(options["sigmoid"]) if objective in ("binary", "multiclassova") else 1.0
    groups = int(header["num_tree_per_iteration"])
    check_limit(groups, MAX_GROUPS, "labels")
    expected = max(int(options["num_class"]), 2) if objective.startswith("multiclass") else 1
    if not groups == expected == int(header["num_class"]) or not 0 < slope < np.inf:
        raise InputError("its objective doesn't match its settings. Save the model again.")
    return link, slope, groups


def _forest(header: dict[str, str], blocks: list[str], groups: int, inputs: int) -> Forest:
    rounds, spare = divmod(len(blocks), groups)
    if spare or ("tree_sizes" in header and len(header["tree_sizes"].split()) != len(blocks)):
        raise InputError("its count of trees doesn't match its trees. Save the model again.")
    fields = [_fields(block) for block in blocks]
    check_limit(sum(2 * abs(int(tree["num_leaves"])) - 1 for tree in fields), MAX_NODES, "nodes")
    divisor = rounds if "average_output" in header else 1  # As in a random forest.
    trees, codes = [], 0
    for tree in fields:
        trees.append(_tree(tree, divisor))
        codes += len(trees[-1].codes)
        check_limit(codes, MAX_CODES, "levels in its splits")
    return join_trees(trees, np.arange(len(trees)) % groups, np.zeros(groups), inputs)


def _array(tree: dict[str, str], key: str, count: int, dtype: Any = np.int64) -> Array:
    text = tree.get(key, "").strip()
    if count != (text.count(" ") + 1 if text else 0):
        raise InputError(f"a tree's {key} doesn't match its count. Save the model again.")
    check_limit(count, MAX_CODES, f"numbers in a tree's {key}")
    return np.array(text.split(" ") if text else [], dtype=dtype)


def _tree(tree: dict[str, str], divisor: int) -> Nodes:
    """The splits come first, and then the leaves."""
    if tree.get("is_linear", "0") != "0":
        raise InputError("it has linear trees (linear_tree), which can't be read from a file.")
    leaves = int(tree["num_leaves"])
    splits = leaves - 1
    values = _array(tree, "leaf_value", leaves, float) / divisor
    columns, kinds = (_array(tree, key, splits) for key in ("split_feature", "decision_type"))
    left, right = (_array(tree, f"{side}_child", splits) for side in ("left", "right"))
    stated = _array(tree, "threshold", splits, float)
    children = np.concatenate([left, right])
    if np.isnan(stated).any() or (columns < 0).any() or (children >= splits).any():
        raise InputError("one of its splits is damaged. Save the model again.")

    on_codes, blanks = kinds & IS_CATEGORICAL > 0, kinds >> 2 & 3
    # LightGBM reads whatever is within ZERO of 0 as 0, and so too NaN if nothing is blank.
    around_zero = np.where(stated < 0, np.nextafter(-ZERO, -1), ZERO)
    thresholds = np.where(np.abs(stated) <= ZERO, around_zero, stated)
    blank_left = np.where(blanks == NOTHING_IS_BLANK, stated >= 0, kinds & DEFAULT_LEFT > 0)

    def with_leaves(of_splits: Array, fill: Any = 0) -> Array:
        return np.concatenate([of_splits, np.full(leaves, fill, of_splits.dtype)])

    return Nodes(
        columns=with_leaves(columns, LEAF),
        thresholds=with_leaves(np.where(on_codes, np.nan, thresholds)),
        left=with_leaves(np.where(left < 0, splits + ~left, left)),
        right=with_leaves(np.where(right < 0, splits + ~right, right)),
        blank_left=with_leaves(blank_left & ~on_codes),
        zero_is_blank=with_leaves((blanks == ZERO_IS_BLANK) & ~on_codes),
        values=np.concatenate([np.zeros(splits), values]),
        codes=_codes(tree, np.flatnonzero(on_codes), stated[on_codes]),
    )


def _codes(tree: dict[str, str], splits: Indices, sets: Floats) -> Indices:
    """A split's threshold is the number of its set, which is a run of words with a bit a code."""
    if not len(splits):
        return np.empty((0, 2), dtype=np.int64)
    bounds = _array(tree, "cat_boundaries", int(tree["num_cat"]) + 1)
    is_numbered = np.array_equal(np.sort(sets), np.arange(len(bounds) - 1))
    if not is_numbered or bounds[0] != 0 or (bounds[1:] < bounds[:-1]).any():
        raise InputError("one of its splits on a category is damaged. Save the model again.")
    words = _array(tree, "cat_threshold", int(bounds[-1])).astype("<u4")
    filled = np.flatnonzero(words)
    bits = np.unpackbits(words[filled].view(np.uint8), bitorder="little")
    check_limit(int(np.count_nonzero(bits)), MAX_CODES, "levels in its splits")
    word, bit = np.nonzero(bits.reshape(-1, 32))
    owner = bounds.searchsorted(filled[word], side="right") - 1
    return np.column_stack(
        [splits[sets.argsort()][owner], (filled[word] - bounds[owner]) * 32 + bit]
    )

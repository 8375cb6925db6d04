"""A CatBoost model of symmetric trees on numbers."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from scipy.special import expit

from ceils_core.models.adapters.flat_forms.parts import as_numbers, for_output, kind_in, unchanged
from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.flat import BlackBoxError, FlatModel
from ceils_core.models.forest import join_trees
from ceils_core.models.nodes import LEAF, Nodes
from ceils_core.types import Floats

LINKS = dict.fromkeys(("Logloss", "CrossEntropy"), expit) | dict.fromkeys(
    ("RMSE", "MAE", "Quantile", "Huber"), unchanged
)


def catboost_form(model: Any, output: Output) -> FlatModel:
    if not kind_in("catboost", model):
        raise BlackBoxError.of(model)
    if model.get_cat_feature_indices() or model.get_text_feature_indices():
        raise BlackBoxError("its CatBoost categories")
    if (loss := model.get_all_params()["loss_function"].partition(":")[0]) not in LINKS:
        raise BlackBoxError(f"its {loss} loss")
    with TemporaryDirectory() as folder:
        model.save_model(str(path := Path(folder, "model.json")), format="json")
        saved = json.loads(path.read_bytes())
    if "oblivious_trees" not in saved:
        raise BlackBoxError("its CatBoost trees not being symmetric")
    columns, (scale, bias) = saved["features_info"]["float_features"], saved["scale_and_bias"]
    blank_left = np.array([x["nan_value_treatment"] != "AsTrue" for x in columns])
    trees = [_nodes(x, scale, blank_left) for x in saved["oblivious_trees"]]
    forest = join_trees(trees, np.zeros(len(trees), np.intp), np.array(bias, float), len(columns))

    def inputs(_: Floats, table: Any) -> Floats:
        return as_numbers(table).astype(np.float32).astype(float)

    return for_output(FlatModel(forest, inputs, np.arange(len(columns)), link=LINKS[loss]), output)


def _nodes(tree: Any, scale: float, blank_left: Any) -> Nodes:
    """Each level has one split. The last in the list gives the highest bit of a leaf's number."""
    splits = (tree["splits"] or [])[::-1]
    widths = 2 ** np.arange(len(splits) + 1)
    columns = np.repeat([*(x["float_feature_index"] for x in splits), LEAF], widths)
    borders = np.array([*(x["border"] for x in splits), 0], dtype=np.float32)
    left = 2 * np.arange(len(columns)) + 1
    return Nodes(
        columns=columns,
        thresholds=borders.astype(float).repeat(widths),
        left=left,
        right=left + 1,
        blank_left=blank_left[columns],
        zero_is_blank=np.zeros(len(columns), dtype=bool),
        values=scale * np.append(np.zeros(widths[-1] - 1), tree["leaf_values"]),
        codes=np.empty((0, 2), dtype=np.intp),
    )

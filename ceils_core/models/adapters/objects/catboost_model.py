"""A CatBoost classifier or regressor."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.flat_forms.catboost_form import catboost_form
from ceils_core.models.adapters.imported_model import Array, Output, probabilities
from ceils_core.models.adapters.inputs import as_numpy, cast
from ceils_core.models.adapters.objects.live_model import LiveModel, live, not_fitted
from ceils_core.table.encoding import with_columns

UNSEEN = "a level that no table has"


def adapt(model: Any) -> LiveModel:
    if not model.is_fitted():
        raise not_fitted(model)
    names, labels = model.feature_names_, np.asarray(model.classes_).tolist()
    categories = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}

    def call(kind: str | None, table: pd.DataFrame) -> Any:
        cells = {
            name: _as_text(table[x]) if j in categories else as_numpy(table[x])
            for j, (name, x) in enumerate(zip(names, table, strict=True))
        }
        options = {"prediction_type": kind} if kind else {}
        return model.predict(pd.DataFrame(cells), thread_count=1, **options)

    def doubts(table: pd.DataFrame) -> list[str]:
        """It keeps only hashes of its levels, and scores one that it has never seen in silence."""
        scores, importance = call("RawFormulaVal", table), model.get_feature_importance()
        used = [table.columns[j] for j in model.get_cat_feature_indices() if importance[j] > 0]
        return [
            f"The model seems to know no level of {quote(name)}, such as "
            f"{quote(_as_text(table[name])[0])}. Give the column the text that it had in training."
            for name in used
            if np.array_equal(call("RawFormulaVal", with_columns(table, {name: UNSEEN})), scores)
        ]

    outputs = probabilities("chances", labels)
    if len(labels) == 2 and hasattr(model, "get_probability_threshold"):
        cutoff = model.get_probability_threshold()
        outputs = [replace(outputs[0], threshold=1 - cutoff), replace(outputs[1], threshold=cutoff)]
    if len(labels) != 2:
        outputs.append(Output("prediction", source="prediction"))
    kinds = {"chances": "Probability", "predict": "Class", "prediction": None}
    is_named = names != [str(j) for j in range(len(names))]
    return live(
        f"a {type(model).__name__}",
        names if is_named else len(names),
        outputs,
        {source: partial(call, kind) for source, kind in kinds.items()},
        categories=frozenset(names[j] for j in categories),
        doubts=doubts,
        form=partial(catboost_form, model),
    )


def _as_text(cells: pd.Series) -> Array:
    """A category as CatBoost spells it, where True is "1"."""
    if cells.hasnans:
        raise InputError(
            f"CatBoost takes no blanks in the category {quote(cells.name)}. Fill them as they were "
            "filled in training."
        )
    is_truth = pd.api.types.infer_dtype(as_numpy(cells)) == "boolean"
    return cast(cells.astype(int) if is_truth else cells, np.dtype(object))

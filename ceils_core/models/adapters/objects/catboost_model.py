"""A CatBoost classifier or regressor."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.models.adapters.imported_model import Output, probabilities
from ceils_core.models.adapters.inputs import as_numpy, cast
from ceils_core.models.adapters.objects.live_model import LiveModel, live, not_fitted


def adapt(model: Any) -> LiveModel:
    if not model.is_fitted():
        raise not_fitted(model)
    names, labels = model.feature_names_, np.asarray(model.classes_).tolist()
    categories = {*model.get_cat_feature_indices(), *model.get_text_feature_indices()}

    def call(kind: str | None, table: pd.DataFrame) -> Any:
        # It knows a category by its text, and refuses the floats that blanks turn codes into.
        cells = {
            name: cast(table[x], np.dtype(object)) if j in categories else as_numpy(table[x])
            for j, (name, x) in enumerate(zip(names, table, strict=True))
        }
        options = {"prediction_type": kind} if kind else {}
        return model.predict(pd.DataFrame(cells), thread_count=1, **options)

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
    )

"""A LightGBM booster, or one of its scikit-learn wrappers."""

from functools import partial
from typing import Any

import pandas as pd

from ceils_core.models.adapters.imported_model import predictions, probabilities
from ceils_core.models.adapters.objects.live_model import (
    LiveModel,
    Method,
    live,
    not_fitted,
    per_label,
    text_as_categories,
    with_only_categories,
)
from ceils_core.models.adapters.objects.sklearn_model import estimator_outputs

GIVES_PROBABILITIES = ("binary", "cross_entropy", "multiclass", "multiclassova")


def adapt(model: Any) -> LiveModel:
    is_wrapper = hasattr(model, "get_params")
    if is_wrapper and not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    booster = model.booster_ if is_wrapper else model
    names = booster.feature_name()
    is_named = names != [f"Column_{j}" for j in range(len(names))]

    typed = typing_for(model)

    def call(method: str, table: pd.DataFrame) -> Any:
        return getattr(model, method)(typed(table))

    methods: dict[str, Method] = {x: partial(call, x) for x in ("predict", "predict_proba")}
    if is_wrapper:
        outputs = estimator_outputs(model)
    elif _objective(booster) in GIVES_PROBABILITIES:
        outputs = probabilities("chances", range(max(2, booster.num_model_per_iteration())))
        methods = {"chances": per_label(methods["predict"])}
    else:
        outputs = predictions("predict", 1)
    return live(
        f"a LightGBM {type(model).__name__}",
        names if is_named else len(names),
        outputs,
        methods,
        export=lambda: booster.model_to_string().encode(),
        becomes_arrays=True,
    )


def typing_for(model: Any) -> Method:
    """LightGBM pairs a table's categorical columns with those in training, by their order alone."""
    booster = getattr(model, "booster_", model)
    count, spans = len(booster.pandas_categorical or ()), _summary(booster)["feature_infos"]
    places = [j for j, x in enumerate(booster.feature_name()) if spans.get(x, {}).get("values")]

    def typed(table: pd.DataFrame) -> pd.DataFrame:
        coded = text_as_categories(table)
        if (coded.dtypes == "category").sum() == count or count not in (0, len(places)):
            return coded
        return with_only_categories(table, list(table.columns[places[:count]]))

    return typed


def _summary(booster: Any) -> Any:
    return booster.dump_model(num_iteration=1)


def _objective(booster: Any) -> str:
    """`params` may hold an alias of it, or nothing."""
    return str(_summary(booster).get("objective", "custom")).split()[0]

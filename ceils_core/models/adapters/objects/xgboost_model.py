"""An XGBoost booster, or one of its scikit-learn wrappers."""

import json
from functools import partial
from typing import Any

import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.imported_model import Output, decisions, predictions, probabilities
from ceils_core.models.adapters.objects.live_model import (
    LiveModel,
    Method,
    live,
    not_fitted,
    per_label,
    with_only_categories,
)
from ceils_core.models.adapters.objects.sklearn_model import estimator_outputs


def adapt(model: Any) -> LiveModel:
    import xgboost

    is_wrapper = hasattr(model, "get_booster")
    if is_wrapper and not model.__sklearn_is_fitted__():
        raise not_fitted(model)
    booster = model.get_booster() if is_wrapper else model

    typed = typing_for(model)

    def call(method: str, table: pd.DataFrame) -> Any:
        rows = typed(table)
        if is_wrapper:
            return getattr(model, method)(rows)
        return booster.predict(xgboost.DMatrix(rows, enable_categorical=True))

    methods: dict[str, Method] = {x: partial(call, x) for x in ("predict", "predict_proba")}
    if not is_wrapper:
        methods = {"prediction": methods["predict"], "chances": per_label(methods["predict"])}
    return live(
        f"an XGBoost {type(model).__name__}",
        booster.feature_names or booster.num_features(),
        estimator_outputs(model) if is_wrapper else _booster_outputs(booster),
        methods,
        export=lambda: bytes(booster.save_raw("json")),
        becomes_arrays=True,
    )


def _booster_outputs(booster: Any) -> list[Output]:
    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    labels = range(max(2, int(learner["learner_model_param"]["num_class"])))
    if objective in ("binary:logistic", "multi:softprob"):
        return probabilities("chances", labels)
    if objective in ("binary:hinge", "multi:softmax"):
        return decisions("prediction", labels)
    return predictions("prediction", 1)


def typing_for(model: Any) -> Method:
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    return partial(_with_categories, booster) if booster.feature_names else pd.DataFrame.to_numpy


def _with_categories(booster: Any, table: pd.DataFrame) -> pd.DataFrame:
    """XGBoost finds a level by its name only since 3.1, and garbles names that aren't ASCII."""
    kinds = booster.feature_types or ["float"] * table.shape[1]
    knows_names = (
        "c" in kinds and hasattr(booster, "get_categories") and not booster.get_categories().empty()
    )
    # A model that was trained on codes, and so has no names, takes numbers as they are.
    categories = [
        name
        for name, kind in zip(table, kinds, strict=True)
        if kind == "c" and (knows_names or table[name].dtype.kind in "OU")
    ]
    coded = with_only_categories(table, categories)
    made = [name for name in categories if table[name].dtype != "category"]
    if unsafe := [
        x for x in made if not (knows_names and str(list(coded[x].cat.categories)).isascii())
    ]:
        raise InputError(
            f"XGBoost can't match the levels of {listing(unsafe)} by name. Give each column the "
            "categorical dtype that it had in training."
        )
    return coded

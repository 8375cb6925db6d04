"""Which column each output of a scikit-learn preprocessing step reads, and whether as a line."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ceils_core.models.adapters.flat_forms.parts import kind_in
from ceils_core.models.flat import BlackBoxError

SCALERS = ("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler")
SELECTORS = ("VarianceThreshold", "SelectKBest", "SelectPercentile", "SelectFromModel")


class Lineage(NamedTuple):
    """A column's source among the model's inputs."""

    source: int
    is_line: bool = True


def coded(column: Lineage) -> Lineage:
    return column._replace(is_line=False)


def traced(step: Any, columns: list[Lineage]) -> list[Lineage]:
    """The columns that the step makes of these."""
    kind = kind_in("sklearn", step)
    if is_skipped(step) or (kind == "FunctionTransformer" and step.func is None):
        return columns
    if kind in SCALERS and not getattr(step, "clip", False):
        return columns
    if kind in SELECTORS:
        return [columns[k] for k in step.get_support(indices=True)]
    if kind == "OrdinalEncoder" or (kind == "TargetEncoder" and step.target_type_ != "multiclass"):
        return list(map(coded, columns))
    if kind == "OneHotEncoder":
        widths = zip(columns, step._n_features_outs, strict=True)
        return [coded(column) for column, width in widths for _ in range(width)]
    if kind == "SimpleImputer":
        return _imputed(step, columns)
    if kind == "Pipeline":
        for _, part in step.steps:
            columns = traced(part, columns)
        return columns
    if kind == "ColumnTransformer":
        return [
            column
            for name, part, _ in step.transformers_
            if (places := step._transformer_to_input_indices[name]) and part != "drop"
            for column in traced(part, [columns[k] for k in places])
        ]
    raise BlackBoxError.of(step)


def is_skipped(step: Any) -> bool:
    return step is None or step == "passthrough"


def _imputed(step: Any, columns: list[Lineage]) -> list[Lineage]:
    """No plan fills a blank or makes one. But a number that stands for one breaks the line."""
    columns = columns if pd.isna(step.missing_values) else list(map(coded, columns))
    kept = np.flatnonzero(~pd.isna(step.statistics_) | step.keep_empty_features)
    marked = step.indicator_.features_ if step.add_indicator else ()
    return [columns[k] for k in (*kept, *marked)]

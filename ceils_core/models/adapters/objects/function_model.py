"""A plain function, whose inputs and outputs are found by trying it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.imported_model import Output, probabilities
from ceils_core.models.adapters.objects.live_model import LiveModel, Method, live
from ceils_core.types import Label


def adapt(
    function: Method,
    rows: pd.DataFrame,
    features: Sequence[str],
    desired: Label,
    labels: Sequence[Label],
) -> LiveModel:
    """One number a row is the `desired` label's probability or, with no `labels`, the score."""
    inputs = _columns_needed(function, rows, list(features))
    try:
        result = function(rows[inputs])
    except InputError:
        raise
    except Exception as error:
        raise failure(inputs, error) from error
    width = np.shape(result)[1] if np.ndim(result) == 2 and len(result) == len(rows) else 1
    if labels and width > 1:
        outputs = probabilities("call", getattr(result, "columns", range(width)))
        return live("a Python function", inputs, outputs, {"call": function})
    output = Output("score", desired if labels else None, source="call")
    return live("a Python function", inputs, [output], {"call": function}, labels)


def failure(columns: Sequence[str], error: Exception) -> InputError:
    return InputError(
        f"The model failed on the columns {listing(columns)}: {type(error).__name__}: {error}"
    )


def _columns_needed(function: Method, rows: pd.DataFrame, features: list[str]) -> list[str]:
    """The features, and whatever else it fails without."""

    def works(names: list[str]) -> bool:
        try:
            function(rows[names])
        except Exception:
            return False
        return True

    columns = list(rows.columns.unique())
    if works(features) or not works(columns):
        return features
    return [x for x in columns if x in features or not works([y for y in columns if y != x])]

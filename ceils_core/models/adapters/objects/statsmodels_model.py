"""The results of a statsmodels fit, with a formula or without."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.flat_forms.parts import as_numbers
from ceils_core.models.adapters.flat_forms.statsmodels_form import formula_form, matrix_form
from ceils_core.models.adapters.imported_model import Output, predictions, probabilities
from ceils_core.models.adapters.inputs import as_numpy
from ceils_core.models.adapters.objects.live_model import LiveModel, Method, live, per_label
from ceils_core.models.flat import FlatModel
from ceils_core.types import Floats, Label

Form = Callable[[Output], FlatModel]


def adapt(results: Any) -> LiveModel:
    if not hasattr(results, "params"):
        raise InputError(f"Pass the results that {type(results).__name__}.fit() returns.")
    model = results.model
    kind = f"a statsmodels {type(model).__name__}"
    for extra in ("offset", "exposure"):
        if getattr(model, extra, None) is not None:
            raise InputError(
                f"The model was fitted with an {extra}, which its predict leaves out unless it is "
                "given one. Pass a function that gives it."
            )
    inputs, predict, form = (_by_formula if hasattr(model, "formula") else _by_matrix)(results)
    outputs, methods = predictions("prediction", 1), {"prediction": predict}
    if labels := _labels(model):
        outputs, methods = probabilities("chances", labels), {"chances": per_label(predict)}
    categories = re.findall(r"\bC\((\w+)[,)]", str(getattr(model, "formula", "")))
    return live(kind, inputs, outputs, methods, categories=frozenset(categories), form=form)


def _by_formula(results: Any) -> tuple[Sequence[str], Method, Form]:
    def given(table: pd.DataFrame) -> pd.DataFrame:
        # A categorical dtype would have to list its levels as the one in training did.
        return pd.DataFrame({name: as_numpy(table[name]) for name in table})

    def fails_without(name: str) -> bool:
        try:
            results.predict(rows.drop(columns=name))
        except Exception:  # patsy and formulaic each have their own errors.
            return True
        return False

    rows = pd.DataFrame(results.model.data.frame).head(20)
    terms = str(results.model.formula).partition("~")[2]
    names = [name for name in rows if str(name) in terms and fails_without(name)]
    return names, lambda x: results.predict(given(x)), partial(formula_form, results, names, given)


def _by_matrix(results: Any) -> tuple[Sequence[str] | int, Method, Form]:
    data = results.model.data
    # An ordered model lists its cut points after its columns.
    names = data.xnames[: len(data.xnames) - getattr(results.model, "k_levels", 1) + 1]
    constant = [j for j, name in enumerate(names) if j == data.const_idx]
    inputs = [name for j, name in enumerate(names) if j not in constant]
    value = 1.0 if data.exog is None else np.atleast_2d(data.exog)[0, constant]

    def matrix(table: pd.DataFrame) -> Floats:
        return np.insert(as_numbers(table), constant, value, axis=1)

    # For an array it makes up x1, x2 and so on.
    is_named = hasattr(data.orig_exog, "columns") or inputs[:1] != ["x1"]
    form = partial(matrix_form, results, constant, matrix)
    return inputs if is_named else len(inputs), lambda x: results.predict(matrix(x)), form


def _labels(model: Any) -> list[Label]:
    """In the order of its probabilities. With two, it gives only the second's."""
    kinds = {kind.__name__ for kind in (*type(model).__mro__, type(getattr(model, "family", None)))}
    if "OrderedModel" in kinds:
        return np.asarray(model.labels).tolist()
    if "MultinomialModel" in kinds:
        return [_level(name) for _, name in sorted(model._ynames_map.items())]
    if not kinds & {"BinaryModel", "Binomial"}:
        return []
    names = model.endog_names
    if isinstance(names, list) and all(name.endswith("]") for name in names):
        # A formula turns a text outcome into two columns, and the first counts as the success.
        return [_level(name) for name in reversed(names)]
    return [0, 1]


def _level(name: Any) -> Label:
    """A label as statsmodels names it: "risk[good]", "good" or "1"."""
    text = re.sub(r"^.*?\[(.*)\]$", r"\1", str(name))
    return int(text) if text.isdecimal() and str(int(text)) == text else text

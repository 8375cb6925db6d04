"""A statsmodels line, logit, probit or GLM, whose terms are plain columns."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import quote
from ceils_core.models.adapters.flat_forms.parts import Link, for_output, kind_in, line, unchanged
from ceils_core.models.adapters.imported_model import Output
from ceils_core.models.flat import NO_FEATURE, BlackBoxError, FlatModel
from ceils_core.types import Floats

RISING_LINKS = ("Identity", "Logit", "Probit", "CLogLog", "Log")
NAME = r"""(?:([\w ]+)|Q\(["']([^"']+)["']\))"""
CONTRAST = r"""(?:, *(?:Sum|Treatment)(?:\((?:reference *= *)?(?:\d*|["'][^"']*["'])\))?)?"""


def matrix_form(
    results: Any, constant: list[int], matrix: Callable[[pd.DataFrame], Floats], output: Output
) -> FlatModel:
    """`matrix` is the inputs, with a column added at each place in `constant`."""
    link = _link(results.model)
    sources = np.insert(np.arange(len(results.params) - len(constant)), constant, NO_FEATURE)
    flat = FlatModel(line(results.params, 0), lambda _, x: matrix(x), sources, link=link)
    return for_output(flat, output)


def formula_form(
    results: Any, names: Sequence[str], given: Callable[[pd.DataFrame], Any], output: Output
) -> FlatModel:
    link, data = _link(results.model), results.model.data
    design = data.model_spec if hasattr(data, "model_spec") else data.design_info
    sources, irregular = np.full(len(results.params), NO_FEATURE), set()
    for term, places in design.term_slices.items():
        # patsy and formulaic each have their own name for a factor's text.
        text = ":".join(getattr(x, "code", None) or x.expr for x in term.factors)
        if text in ("", "1"):
            continue
        found = re.fullmatch(NAME, text) or re.fullmatch(rf"C\({NAME}{CONTRAST}\)", text)
        if not found or (name := found[1] or found[2]) not in names:
            raise BlackBoxError(f"its term {quote(text)}")
        sources[places] = names.index(name)
        if data.xnames[places] != [text]:
            irregular.add(names.index(name))

    def inputs(_: Floats, table: Any) -> Floats:
        return np.asarray(results._transform_predict_exog(given(table))[0], dtype=float)

    flat = FlatModel(line(results.params, 0), inputs, sources, frozenset(irregular), link=link)
    return for_output(flat, output)


def _link(model: Any) -> Link:
    kind = kind_in("statsmodels", model)
    link: Link = unchanged
    if kind in ("Logit", "Probit"):
        link = model.cdf
    elif kind == "GLM":
        if kind_in("statsmodels", model.family.link) not in RISING_LINKS:
            raise BlackBoxError(f"its {type(model.family.link).__name__} link")
        link = model.family.link.inverse
    elif kind not in ("OLS", "WLS", "GLS"):
        raise BlackBoxError.of(model)
    return link

"""Counterfactuals that another tool has made, and the actions behind them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.recourse.gate import ex_post
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import encode, explain_gap
from ceils_core.table.names import match
from ceils_core.types import Floats

# Tools that work in single precision give unchanged values back slightly off.
SINGLE_PRECISION = 2.0**-22
NONE_GIVEN = "No counterfactual was given for this row."
FALLS_SHORT = "The counterfactual given does not reach the goal."


def audit(problem: Problem, counterfactuals: pd.DataFrame) -> Result:
    plans, pending = Plans.unsearched(problem), problem.pending
    values = _encode(problem.features, counterfactuals, problem.rows)[pending]
    if len(pending):
        part = problem.take(pending)
        given = ~(np.isnan(values) & ~part.room.blank).any(axis=1)
        traced = ex_post(part, values, given)
        why_not = np.where(given, FALLS_SHORT, NONE_GIVEN)
        traced.reason[~traced.found] = why_not[~traced.found].tolist()
        plans.put(pending, traced)
    return plans.result(problem)


def _encode(features: Sequence[Feature], given: pd.DataFrame, factual: pd.DataFrame) -> Floats:
    """A line for each factual row, which is NaN where `given` has none or an empty one."""
    names = [feature.name for feature in features]
    spelled = [match(name, given, "The feature", "the counterfactuals' columns") for name in names]
    given = _align(given[spelled].set_axis(names, axis=1), factual.index)
    values, own = encode(features, given), encode(features, factual)
    has_line = given.notna().to_numpy().any(axis=1, keepdims=True)
    for row, j in np.argwhere(np.isnan(values) & ~np.isnan(own) & has_line):
        fault = explain_gap(features[j], given.iat[row, j])
        raise InputError(f"In the counterfactual for row {quote(given.index[row])}, {fault}")
    steps, spreads = np.array([(feature.step, feature.std) for feature in features]).T
    dust = np.minimum(SINGLE_PRECISION * (np.abs(own) + spreads), steps / 2)
    return np.where(np.abs(values - own) <= dust, own, values)


def _align(given: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    if given.index.equals(index):
        return given
    if len(strangers := given.index[~given.index.isin(index)].unique()):
        raise InputError(
            f"There are counterfactuals for {listing(strangers)}, which are not among the rows. "
            "Give each counterfactual the index of its row."
        )
    if len(repeated := given.index[given.index.duplicated()].unique()):
        raise InputError(
            f"There is more than one counterfactual for {listing(repeated)}. Keep one for each "
            "row, or repeat the rows to match."
        )
    return given.reindex(index)

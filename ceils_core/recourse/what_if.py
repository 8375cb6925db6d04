"""Actions chosen by hand."""

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.fit import Fit
from ceils_core.recourse.actions import decode_changes, encode_actions
from ceils_core.recourse.constraints.rules import Rules
from ceils_core.recourse.propagation import World
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import decode, encode, explain_gap
from ceils_core.types import Floats


def what_if(
    fit: Fit, rows: pd.DataFrame, actions: pd.DataFrame, rules: Rules | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The counterfactual features and the knock-on effects of actions chosen by hand."""
    features = fit.causal.features
    limits = fit.limits(rules)
    values, shifts = encode(features, rows), encode_actions(features, limits, actions, rows.index)
    acting = np.flatnonzero(shifts.any(axis=1))
    frozen = fit.freezes_blanks & rows[list(fit.causal.positions)].isna().to_numpy() & (shifts == 0)
    for row, j in np.argwhere((np.isnan(values) & ~frozen)[acting]):
        fault = explain_gap(features[j], rows[features[j].name].iloc[acting[row]])
        raise InputError(f"Row {quote(rows.index[acting[row]])} can't be acted on: {fault}")
    knock_on = np.zeros_like(values)
    if len(acting):
        world = World(fit.causal, limits, values[acting])
        flow = world.propagate(np.arange(len(acting)), shifts[acting])
        values[acting] = np.where(world.blank, np.nan, flow.values)
        knock_on[acting] = flow.knock_on
    for feature, column in zip(features, values.T, strict=True):
        _check_ranks(feature, column, rows.index)
    return decode(features, values, like=rows), decode_changes(features, knock_on, rows.index)


def _check_ranks(feature: Feature, ranks: Floats, index: pd.Index) -> None:
    if feature.is_category and (past := (ranks < 0) | (ranks >= len(feature.levels))).any():
        raise InputError(
            f"The action on {quote(feature.name)} takes row {quote(index[past][0])} past its "
            f"levels, which run from {quote(feature.levels[0])} to {quote(feature.levels[-1])}."
        )

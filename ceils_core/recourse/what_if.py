"""Actions chosen by hand."""

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.fit import Fit
from ceils_core.recourse.actions import encode_actions
from ceils_core.recourse.constraints.constraint_set import ConstraintSet
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.propagation import Propagator
from ceils_core.table.encoding import decode, encode, explain_gap
from ceils_core.types import Floats


def what_if(
    fit: Fit, rows: pd.DataFrame, actions: pd.DataFrame, constraints: ConstraintSet
) -> pd.DataFrame:
    """The counterfactual features. Actions apply as given, even off the step or past the range."""
    features = fit.causal.features
    values = encode(features, rows)
    room = constraints.room(values)
    shifts = encode_actions(room, actions, rows.index)
    acting = np.flatnonzero(shifts.any(axis=1))
    frozen = fit.freezes_blanks & rows[list(fit.causal.positions)].isna().to_numpy() & (shifts == 0)
    for row, j in np.argwhere((room.blank & ~frozen)[acting]):
        fault = explain_gap(features[j], rows[features[j].name].iloc[acting[row]])
        raise InputError(f"Row {quote(rows.index[acting[row]])} can't be acted on: {fault}")
    if len(acting):
        room, each = room.take(acting), np.arange(len(acting))
        flow = Propagator(fit.causal, room).propagate(each, shifts[acting])
        _check_ranks(room, flow.values, rows.index[acting])
        _check_formulas(room, fit.causal.formulas, flow.values, rows.index[acting])
        values[acting] = room.with_blanks(each, flow.values)
    return decode(features, values, like=rows)


def _check_ranks(room: Room, values: Floats, index: pd.Index) -> None:
    for feature, ranks in zip(room.features, values.T, strict=True):
        if feature.is_category and (past := (ranks < 0) | (ranks >= len(feature.levels))).any():
            raise InputError(
                f"The action on {quote(feature.name)} takes row {quote(index[past][0])} past its "
                f"levels, which run from {quote(feature.levels[0])} to {quote(feature.levels[-1])}."
            )


def _check_formulas(room: Room, formulas: list[int], values: Floats, index: pd.Index) -> None:
    """Another feature's knock-on is cut where its rule forbids it, but a formula's can't be."""
    rose, fell = values > room.factual, values < room.factual
    against = (rose & ~room.may_rise) | (fell & ~room.may_fall)
    for row, j in np.argwhere(against[:, formulas]):
        raise InputError(
            f"The actions for row {quote(index[row])} would move "
            f"{quote(room.features[formulas[j]].name)}, which is a formula, against its rule."
        )

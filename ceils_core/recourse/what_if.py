"""Actions chosen by hand."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.fit import Fit
from ceils_core.recourse.actions import encode_actions
from ceils_core.recourse.constraints.constraint_set import ConstraintSet
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.propagation import Flow, Propagator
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
    blanks = fit.freezes_blanks & rows[list(fit.causal.positions)].isna().to_numpy()
    frozen = (blanks | ~np.isnan(values)) & (shifts == 0)
    for row, j in np.argwhere((room.blank & ~frozen)[acting]):
        fault = explain_gap(features[j], rows[features[j].name].iloc[acting[row]])
        raise InputError(f"Row {quote(rows.index[acting[row]])} can't be acted on: {fault}")
    if len(acting):
        room, each = room.take(acting), np.arange(len(acting))
        flow = Propagator(fit.causal, room).propagate(each, with_time(room, shifts[acting]))
        _check_ranks(room, flow.values, rows.index[acting])
        _check_formulas(room, fit.causal.formulas, flow.values, rows.index[acting])
        _check_facts(constraints, room, flow, rows.index[acting])
        values[acting] = room.with_blanks(each, flow.values)
    return decode(features, values, like=rows)


def with_time(room: Room, actions: Floats) -> Floats:
    """The clocks run for as long as the actions take, or the furthest of them says."""
    if not room.timing.is_clock.any():
        return actions
    for _, j in np.argwhere((actions < 0) & room.timing.is_clock):
        raise InputError(f"{quote(room.features[j].name)} is a clock, which can't run backwards.")
    ticking = room.with_clocks(np.arange(len(actions)), actions)
    return np.where(room.timing.is_clock, np.maximum(ticking, actions), actions)


def _check_facts(constraints: ConstraintSet, room: Room, flow: Flow, index: pd.Index) -> None:
    """A what-if may go past a limit or a policy, but not to what can't exist."""
    facts, rows = replace(constraints, rules={}, from_rules=(), policies={}), np.arange(len(index))
    for constraint, broken in facts.breaches(room, rows, flow.actions, flow.values):
        raise InputError(f"The actions for row {quote(index[broken][0])} would break {constraint}.")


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

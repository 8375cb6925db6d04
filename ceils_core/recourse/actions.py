"""Tables of actions and knock-ons, to and from the matrices that propagation uses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.recourse.constraints.room import Room
from ceils_core.table.columns import Feature
from ceils_core.table.names import match_all
from ceils_core.table.steps import tidy
from ceils_core.types import Floats


def decode_changes(features: Sequence[Feature], changes: Floats, index: pd.Index) -> pd.DataFrame:
    """Shifts as numbers, and an unordered category's new level by its label."""
    columns = {}
    for feature, change in zip(features, changes.T, strict=True):
        if feature.kind == "unordered":
            labels = np.array([np.nan, *feature.levels], dtype=object)
            columns[feature.name] = pd.Series(
                labels[np.nan_to_num(change).astype(int)], dtype=object
            )
        else:
            columns[feature.name] = tidy(change, feature.exact_decimals)
    return pd.DataFrame(columns).set_axis(index)


def encode_actions(room: Room, actions: pd.DataFrame, index: pd.Index) -> Floats:
    actions, matrix = align(actions, index), np.zeros((len(index), len(room.features)))
    for column, name in match_all(actions, room.positions, "The action on", "the features").items():
        j = room.positions[name]
        matrix[:, j] = encode_changes(room.features[j], actions[column])
        if matrix[:, j].any() and not room.actionable[j]:
            mode = "non_actionable" if room.movable[j] else "immutable"
            raise InputError(
                f"{quote(name)} can't be acted on: the rules make it {mode}. "
                "Drop the action, or change the rule."
            )
    return matrix


def align(actions: pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    if not isinstance(actions, pd.DataFrame):
        raise InputError(f"actions must be a DataFrame; got {type(actions).__name__}.")
    if actions.index.equals(index):
        return actions
    if actions.index.is_unique and index.is_unique and set(actions.index) == set(index):
        return actions.reindex(index)
    raise InputError("actions must have the same index as the rows, with one line for each.")


def encode_changes(feature: Feature, cells: pd.Series) -> Floats:
    what = f"The action on {quote(feature.name)}"
    positions, distinct = pd.factorize(cells)
    if feature.kind == "unordered":
        codes = [feature.code(level, what) + 1 for level in distinct]
        return np.array([*codes, 0.0])[positions]
    shifts = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").to_numpy(dtype=float)
    wrong = ~np.isfinite(shifts)
    if feature.kind == "ordered":
        wrong |= shifts != np.rint(shifts)
    if wrong.any():
        unit = "a whole number of ranks" if feature.kind == "ordered" else "a finite number"
        raise InputError(f"{what} must be a shift by {unit}; got {quote(distinct[wrong][0])}.")
    return np.append(shifts, 0.0)[positions]

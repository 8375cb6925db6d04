"""Columns that tell one fact between them, and so only take some combinations."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.recourse.constraints.constraint import Constraint, Trial
from ceils_core.recourse.constraints.room import Room
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import encode, gaps_in
from ceils_core.table.names import match_all
from ceils_core.types import Floats, Indices, Label, Mask

MAX_COMBINATIONS = 200


@dataclass(frozen=True)
class Together:
    """A constraint: these columns only take combinations that are in the data, or those listed.

    It suits one-hot columns, thermometer columns and nested answers. A move within it is one
    action, and costs as much as its dearest part. A row may always keep its own combination.

    Parameters
    ----------
    columns : list of str
        Two or more features, none of which is in another group.
    combinations : list of lists, optional
        Each has a value for each column. There may be 200.

    Raises
    ------
    InputError
        When it is used, if a column is no feature or a combination doesn't fit the columns.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"owns": [1, 0, 0], "rents": [0, 1, 0], "lodges": [0, 0, 1]})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(data.columns, nx.DiGraph), desired=ceils.AtLeast(1),
    ...     model=lambda rows: rows["owns"], constraints=[ceils.Together(data.columns)],
    ... )
    >>> result = explainer.explain(data.tail(1))
    >>> result.counterfactual.iloc[0].tolist(), result.cost.item()
    ([1, 0, 0], 1.0)
    """

    columns: Sequence[str]
    combinations: Sequence[Sequence[Label]] | None = None

    def __post_init__(self) -> None:
        # As tuples they compare, print and hash alike, however they were given.
        object.__setattr__(self, "columns", _as_tuple(self.columns, "its columns"))
        if (given := self.combinations) is not None:
            lines = given.itertuples(index=False) if isinstance(given, pd.DataFrame) else given
            listed = (
                _as_tuple(x, "each combination") for x in _as_tuple(lines, "its combinations")
            )
            object.__setattr__(self, "combinations", tuple(listed))


@dataclass(frozen=True, eq=False)
class Group(Constraint):
    """`allowed` has a line for each combination, coded as the models see it."""

    names: tuple[str, ...]
    positions: tuple[int, ...]
    allowed: Floats

    def __str__(self) -> str:
        return f"the combinations that {listing(self.names)} can take"

    def narrow(self, room: Room) -> None:
        for j in self.positions:
            if any(j in group.positions for group in room.groups):
                name = quote(room.features[j].name)
                raise InputError(f"{name} is in two groups. Make them one.")
            if room.timing.is_clock[j]:
                raise InputError(
                    f"{quote(room.features[j].name)} is a clock, so it is in no group."
                )
        room.groups += (self,)
        room.leader[list(self.positions)] = self.positions[0]

    def blames(self, room: Room) -> tuple[int, ...]:
        return self.positions

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask:
        stays = (values[:, self.positions] == room.factual[:, self.positions][rows]).all(axis=1)
        if len(moved := (broken := ~stays).nonzero()[0]):
            broken[moved] = self.differences(room, rows[moved], values[moved]).all(axis=1)
        return broken

    def differences(
        self, room: Room, rows: Indices, values: Floats, weights: Floats | None = None
    ) -> Floats:
        """By plan and combination, how many of the members differ. A blank matches anything."""
        total = np.zeros((len(rows), len(self.allowed)))
        for j, wanted in zip(self.positions, self.allowed.T, strict=True):
            weight = ~room.blank[rows, j] * (1.0 if weights is None else weights[:, j])
            total += (values[:, [j]] != wanted) * weight[:, None]
        return total

    def repair(self, room: Room, trial: Trial) -> Floats:
        """Go to the nearest combination that keeps what was acted on, and what can't be."""
        weights = (
            1 + 100.0 * (trial.actions != 0) + 1e4 * ~(room.actionable & room.open[trial.rows])
        )
        nearest = self.differences(room, trial.rows, trial.values, weights).argmin(axis=1)
        actions = trial.actions.copy()
        for j, wanted in zip(self.positions, self.allowed[nearest].T, strict=True):
            actions[:, j] = trial.action_for(room, j, wanted)
        return actions


def read_group(together: Together, features: Sequence[Feature], data: pd.DataFrame) -> Group:
    what, known = f"Together({listing(together.columns)})", [x.name for x in features]
    names = tuple(
        match_all(together.columns, known, "In a group, the column", "the features").values()
    )
    if len(names) < max(2, len(together.columns)):
        raise InputError(f"{what} needs two or more different columns.")
    positions = tuple(map(known.index, names))
    members = [features[j] for j in positions]
    if together.combinations is None:
        seen = encode(members, data[list(names)].drop_duplicates())
        allowed = seen[~gaps_in(members, seen).any(axis=1)]
    elif wrong := [x for x in together.combinations if len(x) != len(names)]:
        raise InputError(f"{what} needs {len(names)} values in each combination; got {wrong[0]}.")
    else:
        lines = (zip(members, x, strict=True) for x in together.combinations)
        allowed = np.array([[x.code(value, what) for x, value in line] for line in lines], float)
    if not 0 < len(allowed := np.unique(allowed, axis=0)) <= MAX_COMBINATIONS:
        raise InputError(
            f"{what} has {len(allowed):,} combinations, and may have from 1 to {MAX_COMBINATIONS}. "
            "To tie amounts together, use a condition."
        )
    return Group(names, positions, allowed)


def _as_tuple(items: object, what: str) -> tuple[Label, ...]:
    if isinstance(items, str) or not hasattr(items, "__iter__"):
        raise InputError(f"Together needs {what} as a list; got {quote(items)}.")
    return tuple(x.item() if isinstance(x, np.generic) else x for x in items)

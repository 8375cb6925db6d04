"""The interface that every kind of constraint has."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.constraints.loosening import Lifting, Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.types import Floats, Indices, Label, Mask

LAST_RESORT = 1e9


@dataclass(frozen=True, eq=False)
class Trial:
    """Plans that break a constraint. Plan i is for row `rows[i]`, and ends on `values[i]`."""

    rows: Indices
    actions: Floats
    values: Floats

    def action_for(self, room: Room, j: int, wanted: Floats) -> Floats:
        """The actions on feature j with which it would end on these values."""
        action, value = self.actions[:, j], self.values[:, j]
        if room.features[j].kind == "unordered":
            return np.where(wanted == value, action, wanted + 1)
        return action + wanted - value


class Constraint:
    """Something that a plan must respect. A kind overrides only the methods that it needs."""

    def blames(self, room: Room) -> Iterable[int]:
        """The features that are named when another tool's counterfactual breaks it."""
        return ()

    def narrow(self, room: Room) -> None:
        """Say what can be said before any plan is tried. Engines then stay inside the room."""

    def broken_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask | bool:
        """Which of these plans break it. Plan i is for row `rows[i]`, and ends on `values[i]`."""
        return False

    def repairs(self, room: Room, trial: Trial) -> Iterable[tuple[int, Floats]]:
        """Ways to mend each plan: a feature and the value that it would need, or NaN."""
        return ()

    def repair(self, room: Room, trial: Trial) -> Floats:
        """The actions, with the least of the `repairs` that the room allows.

        Undoing a plan's only action here is the last resort, since a search that meant to move
        one feature should learn what else must move with it.
        """
        best, lowest = trial.actions.copy(), np.full(len(trial.rows), np.inf)
        offers = list(self.repairs(room, trial))
        acting = np.count_nonzero(trial.actions[:, list({j for j, _ in offers})], axis=1)
        for j, wanted in offers:
            own, feature, old = trial.values[:, j], room.features[j], trial.actions[:, j]
            wanted = np.where(is_offered := ~np.isnan(wanted), wanted, own)
            new = trial.action_for(room, j, wanted)
            if feature.kind == "unordered":
                start = room.factual[trial.rows, j]
                allowed = room.shorten(j, trial.rows, start, new) == new
                allowed, extra = allowed | (wanted == start), 1.0 * (wanted != start) - (old != 0)
            else:
                allowed = (
                    np.abs(room.shorten(j, trial.rows, own - old, new) - new) < feature.step / 2
                )
                extra = (np.abs(new) - np.abs(old)) / feature.std
            extra = extra + LAST_RESORT * ((old != 0) & (acting == 1))
            better = is_offered & allowed & room.open[trial.rows, j] & (extra < lowest)
            best[better], lowest[better] = trial.actions[better], extra[better]
            best[better, j] = new[better]
        return best

    def loosenings(self, room: Room) -> Iterable[Loosening | Lifting]:
        """The changes to its rule that a way out may offer the room's one row."""
        return ()

    def phrases(self, feature: str, show: Callable[[Label], str]) -> Iterable[str]:
        """What a report says of it beside this feature's name. `show` writes a value for people."""
        return ()

"""What counts as a yes."""

import enum
from dataclasses import dataclass

import numpy as np

from ceils_core.errors import InputError, check_number, quote
from ceils_core.table.names import match
from ceils_core.types import Floats, Label, Mask


@dataclass(frozen=True)
class AtLeast:
    """The goal that a predicted number is this bound or more."""

    bound: float


@dataclass(frozen=True)
class AtMost:
    """The goal that a predicted number is this bound or less."""

    bound: float


class Flip(enum.Enum):
    OPPOSITE = "opposite"


OPPOSITE = Flip.OPPOSITE


@dataclass(frozen=True)
class Goal:
    """A score above `cutoff` if `side` is 1, and below it if -1. A number has no `labels`."""

    cutoff: float
    side: int = 1
    label: Label = None
    labels: tuple[Label, ...] | None = None

    @classmethod
    def of_bound(cls, desired: AtLeast | AtMost) -> "Goal":
        side = 1 if isinstance(desired, AtLeast) else -1
        return cls(check_number("The goal's bound", desired.bound), side)

    @property
    def is_label(self) -> bool:
        return self.labels is not None

    def is_met(self, scores: Floats) -> Mask:
        return self.clears(scores, np.full(len(scores), self.side))

    def clears(
        self, scores: Floats, sides: Floats, margin: float = 0, tolerance: float = 0
    ) -> Mask:
        lead = sides * (scores - self.cutoff) - margin
        # A label's probability must exceed the threshold; every other goal includes its bound.
        includes_bound = (sides < 0) | (not self.is_label)
        cleared: Mask = (lead > tolerance * max(1.0, abs(self.cutoff))) | (
            includes_bound & (lead == 0)
        )
        return cleared

    def level(self, scores: Floats) -> Floats:
        """Log-odds keep a slope where probabilities are flat. A number stays as it is."""
        return _log_odds(scores) if self.is_label else scores

    def slack(self, scores: Floats, sides: Floats, margin: float) -> Floats:
        """How far past the goal a score's level is."""
        lead = self.level(scores) - self.level(self.cutoff + sides * margin)
        return np.nan_to_num(sides * lead, nan=-1e30, posinf=1e30, neginf=-1e30)

    def check_margin(self, margin: float, sides: Floats) -> None:
        if check_number("The margin", margin) < 0:
            raise InputError(f"The margin can't be negative; got {margin}.")
        needed = self.cutoff + sides * margin
        if self.is_label and ((needed <= 0) | (needed >= 1)).any():
            raise InputError(
                f"A margin of {margin:g} on a threshold of {self.cutoff:g} asks for a probability "
                "outside 0 to 1."
            )

    def aim(self, desired: Label, scores: Floats, target: str) -> tuple["Goal", Floats]:
        """The goal that `explain` was asked for, and the side of its cutoff that each row wants."""
        goal, sides = self, np.full(len(scores), float(self.side))
        if isinstance(desired, AtLeast | AtMost) and not self.is_label:
            goal = Goal.of_bound(desired)
            sides[:] = goal.side
        elif desired is not None:
            sides = self._sides_for_label(desired, scores, target)
        return goal, sides

    def _sides_for_label(self, desired: Label, scores: Floats, target: str) -> Floats:
        if self.labels is None:
            raise InputError(
                f"{quote(target)} is a number, so desired must be ceils.AtLeast or ceils.AtMost."
            )
        if desired is not OPPOSITE:
            label = match(desired, self.labels, "The desired label", "the outcome's labels")
            if label == self.label:
                return np.ones(len(scores))
        if len(self.labels) != 2:
            raise InputError(
                f"{quote(target)} has {len(self.labels)} labels, so {quote(self.label)} has no "
                "opposite. To aim at another label, fit again with that one as desired."
            )
        if desired is not OPPOSITE:
            return -np.ones(len(scores))
        return np.where(self.is_met(scores), -1.0, 1.0) * self.side


def _log_odds(chance: Floats) -> Floats:
    log_odds: Floats = np.log(np.maximum(chance, 1e-300) / np.maximum(1 - chance, 1e-16))
    return log_odds

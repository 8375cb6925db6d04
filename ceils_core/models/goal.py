"""What counts as a yes."""

import enum
from dataclasses import dataclass, field, replace

import numpy as np

from ceils_core.errors import InputError, check_number, quote
from ceils_core.table.names import match
from ceils_core.types import Floats, Label, Mask

SUM_DUST = 64 * float(np.finfo(np.float64).eps)
SINGLE_DUST = float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class AtLeast:
    """The goal that a predicted number is this bound or more.

    A score that equals the bound reaches it, even if floating point leaves it a hair short.

    Parameters
    ----------
    bound : float
        In the outcome's units, or in the points that a model of your own gives.

    Raises
    ------
    InputError
        When it is used, if the bound is not a finite number.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2, 3, 4]})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(["x"], nx.DiGraph), desired=ceils.AtLeast(0.3),
    ...     model=lambda rows: 0.1 * rows["x"],
    ... )
    >>> explainer.explain(data).counterfactual["x"].tolist()
    [3, 3, 3, 3, 4]
    """

    bound: float


@dataclass(frozen=True)
class AtMost:
    """The goal that a predicted number is this bound or less.

    A score that equals the bound reaches it, even if floating point leaves it a hair short.

    Parameters
    ----------
    bound : float
        In the outcome's units, or in the points that a model of your own gives.

    Raises
    ------
    InputError
        When it is used, if the bound is not a finite number.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2, 3, 4]})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(["x"], nx.DiGraph), desired=ceils.AtMost(0.3),
    ...     model=lambda rows: 0.1 * rows["x"],
    ... )
    >>> explainer.explain(data).counterfactual["x"].tolist()
    [0, 1, 2, 3, 3]
    """

    bound: float


class Flip(enum.Enum):
    """`ceils.OPPOSITE`, given as `desired`, asks to flip each row's own decision.

    It needs an outcome with two labels. Scores still describe the label that was given to `fit`.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"x": [0, 1, 2, 3]})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(["x"], nx.DiGraph), desired="yes", model=lambda rows: rows["x"] / 3
    ... )
    >>> explainer.explain(data, desired=ceils.OPPOSITE).counterfactual["x"].tolist()
    [2, 2, 1, 1]
    """

    OPPOSITE = "opposite"


OPPOSITE = Flip.OPPOSITE


@dataclass(frozen=True)
class Goal:
    """A score above `cutoff` if `side` is 1, and below it if -1. A number has no `labels`."""

    cutoff: float
    side: int = 1
    label: Label = None
    labels: tuple[Label, ...] | None = None
    # These describe the model, so they are kept out of the fingerprints that `repr` goes into.
    score_size: float = field(default=0.0, repr=False, compare=False)
    single_precision: bool = field(default=False, repr=False, compare=False)

    @classmethod
    def of_bound(cls, desired: AtLeast | AtMost) -> "Goal":
        side = 1 if isinstance(desired, AtLeast) else -1
        return cls(check_number("The goal's bound", desired.bound), side)

    def sized_for(self, scores: Floats, single_precision: bool) -> "Goal":
        finite = np.abs(scores[np.isfinite(scores)])
        size = float(np.median(finite)) if len(finite) else 0.0
        return replace(self, score_size=size, single_precision=single_precision)

    @property
    def dust(self) -> float:
        """How far floating point may leave a score from a bound that it really equals."""
        bound = abs(self.cutoff)
        return max(
            SUM_DUST * max(bound, self.score_size), SINGLE_DUST * bound * self.single_precision
        )

    @property
    def is_label(self) -> bool:
        return self.labels is not None

    def is_met(self, scores: Floats) -> Mask:
        return self.clears(scores, np.full(len(scores), self.side))

    def clears(
        self, scores: Floats, sides: Floats, margin: float = 0, tolerance: float = 0
    ) -> Mask:
        """A label's probability must exceed its threshold, by `tolerance` so that it does in any
        batch. Every other goal includes its bound."""
        lead = sides * (scores - self.cutoff) - margin
        if not self.is_label:
            return lead >= -max(self.dust, SUM_DUST * margin)
        return (lead > tolerance) | ((sides < 0) & (lead == 0))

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
            bound = Goal.of_bound(desired)
            goal = replace(self, cutoff=bound.cutoff, side=bound.side)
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

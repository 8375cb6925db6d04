"""How long a plan takes. That follows from its actions, among which are the clocks' shifts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ceils_core.recourse.constraints.rules import Rule
from ceils_core.table.columns import Feature
from ceils_core.table.steps import STEP_DUST
from ceils_core.types import Floats, Mask


@dataclass(frozen=True, eq=False)
class Timing:
    """`paces` are by feature and month, and infinite for an action that is instant."""

    paces: Floats
    is_clock: Mask
    sets_level: Mask

    @classmethod
    def of(cls, features: Sequence[Feature], rules: Mapping[str, Rule]) -> "Timing":
        own = [rules.get(feature.name, Rule()) for feature in features]
        return cls(
            np.array([np.inf if rule.pace is None else float(rule.pace) for rule in own]),
            np.array([rule.mode == "clock" for rule in own], dtype=bool),
            np.array([feature.kind == "unordered" for feature in features], dtype=bool),
        )

    @cached_property
    def matters(self) -> bool:
        return bool(np.isfinite(self.paces).any())

    def months(self, actions: Floats) -> Floats:
        """The fewest whole months in which these actions fit and the clocks get this far."""
        return self._longest(actions, np.isfinite(self.paces))

    def needed(self, actions: Floats) -> Floats:
        """The same, without any waiting for the clocks."""
        return self._longest(actions, np.isfinite(self.paces) & ~self.is_clock)

    def waits(self, actions: Floats) -> Mask:
        return self._longest(actions, self.is_clock) > self.needed(actions)

    def _longest(self, actions: Floats, among: Mask) -> Floats:
        sizes = np.abs(actions.T[among])  # A line a feature, since a short last axis is slow.
        levels = self.sets_level[among]
        sizes[levels] = sizes[levels] > 0
        months = np.maximum.reduce((sizes.T / self.paces[among]).T, initial=0).T
        return np.ceil(months - STEP_DUST) + 0.0

"""The ways in which one rule or constraint can be loosened."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from ceils_core.recourse.constraints.rules import Rule, with_mode
from ceils_core.table.columns import Feature
from ceils_core.table.steps import STEP_DUST, steps_within, tidy
from ceils_core.types import Floats, Label


@dataclass(frozen=True, eq=False)
class Lifting:
    """Doing without a short horizon, or without the `stated` constraint."""

    field: Literal["horizon", "constraint"]
    stated: Any = None
    is_bound = last_resort = False


@dataclass(frozen=True, eq=False)
class Loosening:
    """A change to one field of feature j's rule. A bound may move to any of its `stops`."""

    j: int
    feature: Feature
    field: Literal["minimum", "maximum", "levels", "mode", "max_increase", "max_decrease"]
    start: float = 0.0
    end: float = 0.0
    origin: float = 0.0
    last_resort: bool = False  # Acting on what only follows is rarely real advice.

    @property
    def is_bound(self) -> bool:
        return self.field in ("minimum", "maximum")

    @property
    def _way(self) -> int:
        return 1 if self.field == "maximum" else -1

    @property
    def _steps_inside(self) -> float:
        return steps_within(abs(self.start - self.origin), self.feature.step)

    @property
    def stop_count(self) -> int:
        steps = np.ceil(abs(self.end - self.origin) / self.feature.step - STEP_DUST)
        return max(1, int(steps - self._steps_inside))

    def stops(self, numbers: Floats) -> Floats:
        """Counted from 1. They lie whole steps from the row's own value, as a plan's values do."""
        reach = np.minimum(
            (self._steps_inside + numbers) * self.feature.step, abs(self.end - self.origin)
        )
        return tidy(self.origin + self._way * reach, self.feature.exact_decimals)

    def size(self, stops: Floats) -> Floats:
        """In standard deviations. Like its cost, a change of an unordered level counts as 1."""
        unordered = self.feature.kind == "unordered"
        return np.abs(stops - self.start) / (1.0 if unordered else self.feature.std)

    def apply(self, rules: Mapping[str, Rule], stop: float | None = None) -> dict[str, Rule]:
        """A bound goes to `stop`, or else as far as it may."""
        rule = rules[self.feature.name]
        if self.field == "mode":
            rule = with_mode(rule, "actionable")
        else:
            end = self._label(self.end if stop is None else stop) if self.is_bound else None
            rule = replace(rule, **{self.field: end})  # type: ignore[arg-type]
        return {**rules, self.feature.name: rule}

    def _label(self, code: float) -> Label:
        if self.feature.is_category:
            return self.feature.levels[int(code)]
        return int(code) if float(code).is_integer() else float(code)

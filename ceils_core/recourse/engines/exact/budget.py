"""Bounds that grow with what a plan spends, after Behl and others (2021).

Under a ceiling on a straight cost, a plan is a mix of corners: doing nothing, or spending all on
one thing. A convex function of the plan is then at most the same mix of its values at the corners.
Without this, a relaxed network or tree could change its output for nearly nothing.
"""

from collections.abc import Callable

import numpy as np

from ceils_core.recourse.engines.exact.sums import Sum, weighted
from ceils_core.types import Floats


class Budget:
    """A value's envelope is two lines with a column for each corner. Their mixes enclose it."""

    def __init__(self, bounds: Callable[[Sum], tuple[float, float]]) -> None:
        self._bounds, self._shares = bounds, [Sum(1.0)]
        self._envelopes: dict[int, Floats] = {}

    @property
    def is_set(self) -> bool:
        return len(self._shares) > 1

    def set(self, spent: Sum) -> None:
        """`spent` is at most 1, and none of its variables or weights is negative."""
        self._shares = [1 - spent, *(Sum(0.0, {i: x}) for i, x in spent.terms.items())]
        corners = np.eye(len(self._shares))[1:]
        for (i, weight), corner in zip(spent.terms.items(), corners, strict=True):
            self._envelopes[i] = np.tile(corner / weight, (2, 1))

    def envelope(self, value: Sum) -> Floats:
        lines, rest = np.zeros((2, len(self._shares))), {}
        for i, weight in value.terms.items():
            if i in self._envelopes:
                lines += weight * self._envelopes[i][:: 1 if weight > 0 else -1]
            else:
                rest[i] = weight
        return lines + np.array(self._bounds(Sum(value.constant, rest)))[:, None]

    def note(self, variable: Sum, envelope: Floats) -> None:
        if self.is_set:
            self._envelopes.update({i: envelope / scale for i, scale in variable.terms.items()})

    def mix(self, line: Floats) -> Sum:
        return weighted(line, self._shares)

    def above_relu(self, value: Sum) -> Sum:
        """No less than the value, or than 0."""
        return self.mix(self.envelope(value)[1].clip(0))

"""What an action costs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.errors import check_choice
from ceils_core.recourse.constraints.rules import Rule
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Mask

# Each cost's power, and what it divides a feature's term by.
COSTS: dict[str, tuple[int, Callable[[Feature], float]]] = {
    "l1": (1, lambda feature: feature.std),
    "l1_mad": (1, lambda feature: feature.mad),
    "l2": (2, lambda _: 1.0),
    "l2_scaled": (2, lambda feature: feature.std),  # As Wachter et al. have it.
    "l2_standard": (2, lambda feature: feature.std**2),
}


@dataclass(frozen=True, eq=False)
class Cost:
    """The sum of `weight * |action| ** power`. Setting an unordered level costs its weight."""

    weights: Floats
    power: int
    sets_level: Mask

    def by_feature(self, actions: Floats) -> Floats:
        sizes: Floats = np.abs(actions) if self.power == 1 else actions * actions
        sizes[..., self.sets_level] = sizes[..., self.sets_level] > 0
        sizes *= self.weights
        return sizes

    def __call__(self, actions: Floats) -> Floats:
        # Not a matrix product, whose last bit would depend on the batch.
        totals: Floats = np.einsum("...j->...", self.by_feature(actions))
        return totals


def make_cost(name: str, features: Sequence[Feature], rules: Mapping[str, Rule]) -> Cost:
    check_choice("cost", name, COSTS)
    power, divisor = COSTS[name]
    sets_level = np.array([feature.kind == "unordered" for feature in features])
    divisors = np.array([divisor(feature) for feature in features])
    efforts = np.array([float(rules[feature.name].effort) for feature in features])
    return Cost(efforts / np.where(sets_level, 1.0, divisors), power, sets_level)

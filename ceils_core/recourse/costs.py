"""What an action costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ceils_core.errors import check_choice
from ceils_core.recourse.rules import Limit
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Mask

# Each cost's power, and the attribute of a feature that scales its action.
COSTS = {"l1": (1, "std"), "l1_mad": (1, "mad"), "l2": (2, None), "l2_scaled": (2, "std")}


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


def make_cost(name: str, features: Sequence[Feature], limits: Sequence[Limit]) -> Cost:
    check_choice("cost", name, COSTS)
    power, scaled_by = COSTS[name]
    sets_level = np.array([feature.kind == "unordered" for feature in features])
    scales = np.array([getattr(feature, scaled_by) if scaled_by else 1.0 for feature in features])
    efforts = np.array([limit.effort for limit in limits])
    return Cost(efforts / np.where(sets_level, 1.0, scales**power), power, sets_level)

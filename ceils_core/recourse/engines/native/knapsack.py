"""Measuring each feature's gain alone, then buying the gain needed at the lowest price.

Where the gains add up, as they do for a linear model, this comes close to the cheapest mix. It can
still miss it, since it tries only some sizes of each action.
"""

from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried
from ceils_core.types import Floats, Indices, Mask

# The gain to buy, as multiples of what is missing, since gains seldom add up exactly.
ORDERS = np.array([1.0, 1.1, 1.3, 1.7, 3.0, 1e9])
PRICE_BISECTIONS = 18


@dataclass(frozen=True, eq=False)
class FeatureGains:
    """Options of shape (rows, features, options). The first of each is to change nothing."""

    options: Floats
    gains: Floats
    costs: Floats
    tried: Tried

    def take(self, rows: Mask) -> "FeatureGains":
        return FeatureGains(self.options[rows], self.gains[rows], self.costs[rows], self.tried)


def measure_gains(
    incumbents: Incumbents, rows: Indices, base: Floats, slack: Floats, offsets: Floats
) -> FeatureGains:
    """Try each feature alone at `base + offsets`, at 0, and at each of its levels."""
    count, width = base.shape
    shifted = np.concatenate([base[..., None] + offsets, np.zeros((count, width, 1))], axis=2)
    shifted = shifted.clip(
        -incumbents.reach_down[rows, :, None], incumbents.reach_up[rows, :, None]
    )
    size = max(shifted.shape[2], incumbents.level_counts[incumbents.sets_level].max(initial=0) + 1)
    shifted = np.pad(shifted, [(0, 0), (0, 0), (0, size - shifted.shape[2])])
    levels = np.minimum(np.arange(size), incumbents.level_counts[:, None])
    options = np.sort(np.where(incumbents.sets_level[:, None], levels, shifted), axis=2)
    fresh = (np.diff(options, axis=2, prepend=-np.inf) > 0) & (options != base[..., None])

    owners, levers, _ = fresh.nonzero()
    moves, each = base.take(owners, axis=0), np.arange(len(owners))
    moves[each, levers] = options[fresh]
    tried = incumbents.judge(rows[owners], moves)
    gains, costs = np.full(options.shape, -np.inf), np.zeros(options.shape)
    options[fresh], gains[fresh] = tried.moves[each, levers], tried.slack - slack[owners]
    options = np.concatenate([base[..., None], options], axis=2)
    gains = np.concatenate([np.zeros((count, width, 1)), gains], axis=2)
    if incumbents.problem.cost.is_simple and not incumbents.problem.constraints.has_conditions:
        costs = incumbents.cost.by_feature(options.transpose(0, 2, 1)).transpose(0, 2, 1)
    else:  # An option also pays for whatever had to move with it.
        prices = incumbents.price_each(tried.rows, tried.moves)
        costs[fresh] = prices - incumbents.price_each(rows, base)[owners]
        costs = np.concatenate([np.zeros((count, width, 1)), costs], axis=2)
    return FeatureGains(options, gains, costs, tried)


def buy_goal(incumbents: Incumbents, rows: Indices, measured: FeatureGains, slack: Floats) -> Tried:
    """Try the cheapest mixes of options that should, by their gains, reach the goal."""
    options, gains, costs = (x[:, None] for x in _worth_buying(measured))
    shortfall = np.maximum(-incumbents.start_slack[rows, None], 1e-12)
    extra = np.where(slack[:, None] < 0, -slack[:, None], 0.1 * shortfall) * (ORDERS - 1)
    needed = extra - slack[:, None]
    row, feature = np.arange(len(rows))[:, None, None], np.arange(measured.gains.shape[1])
    idle = np.where(options == 0, gains, -np.inf)

    def basket(log_price: Floats) -> Indices:
        worth = gains - np.exp(log_price)[..., None, None] * costs
        choice: Indices = worth.argmax(axis=3)
        if incumbents.problem.room.max_actions >= len(feature):
            return choice
        rank = (idle.max(axis=3) - worth.max(axis=3)).argsort(axis=2).argsort(axis=2)
        return np.where(rank < incumbents.problem.room.max_actions, choice, idle.argmax(axis=3))

    # An option is bought where its gain is worth its cost, so a lower price buys more.
    typical = np.log(shortfall) + np.zeros(len(ORDERS))
    low, high = typical - 40, typical + 30
    for _ in range(PRICE_BISECTIONS):
        middle = (low + high) / 2
        enough = gains[row, 0, feature, basket(middle)].sum(axis=2) >= needed
        low, high = np.where(enough, middle, low), np.where(enough, high, middle)
    moves = options[row, 0, feature, basket(low)]
    return incumbents.attempt(rows, moves, np.diff(moves, axis=1, prepend=np.inf).any(axis=2))


def _worth_buying(measured: FeatureGains) -> list[Floats]:
    """The options, gains and costs, without most of those that a cheaper option outdoes."""
    order = np.lexsort((-measured.gains, measured.costs), axis=2)
    gains, options = (np.take_along_axis(x, order, 2) for x in (measured.gains, measured.options))
    worthy = (options == 0) & (gains > -np.inf)
    worthy[..., 0] = True
    worthy[..., 1:] |= gains[..., 1:] > np.maximum.accumulate(gains, axis=2)[..., :-1]
    # The first option, which is to change nothing, fills the places that are left.
    last = order.shape[2]
    places = np.sort(np.where(worthy, order, last), axis=2)[..., : worthy.sum(axis=2).max()] % last
    parts = measured.options, measured.gains, measured.costs
    return [np.take_along_axis(part, places, axis=2) for part in parts]

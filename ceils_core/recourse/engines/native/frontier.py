"""Building cheaper plans lever by lever, keeping the highest score at each price.

That is how a knapsack is packed, but each mix is really scored, so gains need not add up.
"""

from abc import ABC, abstractmethod

import numpy as np

from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried, firsts
from ceils_core.recourse.engines.native.shrink import shrink_most_promising
from ceils_core.types import Floats, Indices


class Frontier(ABC):
    """It holds each row's best move in each of `bands` of price, up to that of its best plan."""

    bands: int
    least_sweeps: int
    most_sweeps: int

    def __init__(self, incumbents: Incumbents, rows: Indices) -> None:
        self.incumbents, self.sweeps = incumbents, 0
        self.held = incumbents.judge(rows, np.zeros_like(incumbents.moves[rows]))

    @abstractmethod
    def settings(self, start: Tried, lever: int, reach: Floats) -> Floats:
        """For each move, what to try for this lever, which can `reach` so far down and up."""

    def levers(self, rows: Indices) -> Indices:
        """Causes come first, so that each action is chosen with its knock-on known."""
        order = self.incumbents.problem.causal.order
        return np.argsort([order.index(j) for j in self.incumbents.columns])

    def pulls(self, start: Tried, lever: int) -> Tried:
        """The moves on which this lever is worth trying."""
        return start

    def sweep(self, rows: Indices) -> None:
        incumbents = self.incumbents
        self.held = self.held.take(np.flatnonzero(np.isin(self.held.rows, rows)))
        best, won = incumbents.judge(rows, incumbents.moves[rows]), []
        for lever in self.levers(rows):
            tried = self._pull(self.pulls(self.held.joined(best), lever), lever)
            won.append(tried.take(tried.success.nonzero()[0]))
            if len(tried.rows):
                self.held = self._best_by_price(self.held.joined(tried))
        shrink_most_promising(incumbents, best.joined(*won))
        self.sweeps += 1

    def _pull(self, start: Tried, lever: int) -> Tried:
        """Each of these moves, with each setting that leaves it cheaper than the best plan."""
        incumbents, rows, rest = self.incumbents, start.rows, start.moves.copy()
        if not len(rows):
            return start
        rest[:, lever] = 0
        reach = np.column_stack(
            [x[rows, lever] for x in (incumbents.reach_down, incumbents.reach_up)]
        )
        spare = incumbents.budgets[rows] * (1 - 1e-9) - incumbents.cost(rest)
        if not incumbents.problem.cost.is_simple:  # The levers' prices are only a guide.
            spare = incumbents.budgets[rows]
        afforded = incumbents.steps_for(spare, lever)
        settings = self.settings(start, lever, np.minimum(reach, np.floor(afforded)[:, None]))
        if incumbents.sets_level[lever]:
            settings = settings * (incumbents.open[rows, lever] & (afforded >= 1))[:, None]
        settings = np.sort(np.hstack([settings, rest[:, [lever]]]), axis=1)
        fresh = settings != start.moves[:, [lever]]
        fresh[:, 1:] &= settings[:, 1:] != settings[:, :-1]
        places = fresh.nonzero()[0]
        rows, moves = rows[places], rest.take(places, axis=0)
        moves[:, lever] = settings[fresh]
        wanted = incumbents.price_each(rows, moves) < incumbents.costs[rows]
        return incumbents.judge(rows[wanted], moves[wanted])

    def _best_by_price(self, tried: Tried) -> Tried:
        """A move stays even if a cheaper one scores more, since it may help along with others."""
        prices = self.incumbents.price_each(tried.rows, tried.moves)
        shares = prices / np.maximum(self.incumbents.costs[tried.rows], 1e-300)
        kept = np.flatnonzero((shares < 1) & tried.kept)
        bands = tried.rows[kept] * (self.bands + 1) + np.ceil(shares[kept] * self.bands).astype(int)
        return tried.take(kept[firsts(bands, -tried.slack[kept], prices[kept])])

    @property
    def offset(self) -> float:
        """Above 0 and at most 1, and different for each sweep."""
        return 1 - self.sweeps * 0.38 % 1

    def rungs(self, reach: Floats, count: int) -> Floats:
        """Sizes spread evenly down and up, which end on the whole reach."""
        shares = (np.arange(count) + self.offset) / count
        shares[-1] = 1
        return np.hstack([-np.ceil(reach[:, :1] * shares), np.ceil(reach[:, 1:] * shares)])

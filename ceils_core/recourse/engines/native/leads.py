"""The levers that did well alone, and the frontier of a smooth model that is built from them."""

import numpy as np

from ceils_core.recourse.engines.native.frontier import Frontier
from ceils_core.recourse.engines.native.incumbents import Incumbents, Tried, among_highest
from ceils_core.recourse.engines.native.knapsack import FeatureGains
from ceils_core.types import Floats, Indices

WORTH = 0.3  # A lead gains at least this share of what the best plan gains for the price.
MOST_LEADS = 12
LEVELS = 4
RUNGS = 3
FEW_LEVERS = 5  # With so few, whatever is open is a lead.


class Leads:
    """By row and lever, the `ways` that are worth trying, down and up, or else the `levels`.

    `alone` has the gains of these rows' levers, measured from no action. A level of 0 is none.
    """

    def __init__(self, incumbents: Incumbents, rows: Indices, alone: FeatureGains) -> None:
        budgets, needed = incumbents.costs[rows, None, None], -incumbents.start_slack[rows]
        is_lead = (alone.costs < budgets) & (alone.options != 0)
        if len(incumbents.columns) > FEW_LEVERS:
            worth = alone.gains / np.maximum(alone.costs, 1e-200) * budgets
            is_lead &= worth > WORTH * needed[:, None, None]
            merit = np.where(is_lead, worth, 0).max(axis=2)
            is_lead &= among_highest(merit, MOST_LEADS)[..., None]
        options, sets_level = np.where(is_lead, alone.options, 0.0), incumbents.sets_level[:, None]
        ranks = np.where(is_lead, -alone.gains, np.inf).argsort(axis=2, kind="stable")[..., :LEVELS]
        ways = np.stack([options.min(axis=2) < 0, options.max(axis=2) > 0], axis=2)
        self.ways = np.zeros((*incumbents.open.shape, 2), dtype=bool)
        self.levels = np.zeros((*incumbents.open.shape, ranks.shape[2]))
        self.ways[rows] = ways & ~sets_level
        self.levels[rows] = np.take_along_axis(options, ranks, axis=2) * sets_level
        self.any = self.ways.any(axis=2) | self.levels.any(axis=2)


class LeadFrontier(Frontier):
    bands, least_sweeps, most_sweeps = 10, 1, 2

    def __init__(self, incumbents: Incumbents, rows: Indices, leads: Leads) -> None:
        super().__init__(incumbents, rows)
        self.leads = leads

    def levers(self, rows: Indices) -> Indices:
        levers = super().levers(rows)
        return levers[self.leads.any[rows].any(axis=0)[levers]]

    def pulls(self, start: Tried, lever: int) -> Tried:
        return start.take(self.leads.any[start.rows, lever].nonzero()[0])

    def settings(self, start: Tried, lever: int, reach: Floats) -> Floats:
        if self.incumbents.sets_level[lever]:
            return self.leads.levels[start.rows, lever]
        return self.rungs(reach * self.leads.ways[start.rows, lever], RUNGS)

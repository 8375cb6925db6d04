"""Collecting what the gate lets through, chunk by chunk, into a result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.errors import listing, quote
from ceils_core.recourse.actions import decode_changes
from ceils_core.recourse.costs import Cost
from ceils_core.recourse.gate import Checked
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import decode, explain_gap
from ceils_core.types import Floats, Indices, Mask


class Plans:
    """Starts with every row `skipped` or `already`; `record` settles the others."""

    def __init__(
        self,
        features: Sequence[Feature],
        factual: pd.DataFrame,
        values: Floats,
        scores: Floats,
        already: Mask,
    ) -> None:
        self.features, self.factual, self.scores = features, factual, scores
        self.status = np.where(already, "already", "skipped").astype(object)
        self.reason = np.full(len(values), "", dtype=object)
        self.exhaustive = already.copy()
        self.broken = np.zeros(values.shape, dtype=bool)
        self.cost = np.where(already, 0.0, np.nan)
        self.scores_after = scores + self.cost
        self.values = np.where(already[:, None], values, np.nan)
        self.blank = np.isnan(values)
        self.actions = np.where(already[:, None], np.zeros(values.shape), np.nan)
        self.knock_on = self.actions.copy()
        for row in np.flatnonzero(np.isnan(scores)):
            gaps = np.flatnonzero(np.isnan(values[row])).tolist()
            faults = [explain_gap(features[j], factual.iat[row, j]) for j in gaps]
            self.reason[row] = " ".join(faults) or "The model gave this row no score."

    def record(
        self, rows: Indices, checked: Checked, cost: Cost, why_not: Sequence[str], note: str = ""
    ) -> None:
        """`why_not` is each row's reason if it has failed, and `note` goes with each plan."""
        passed, flow = checked.passed, checked.flow
        self.status[rows] = np.where(passed, "found", "not_found").tolist()
        self.reason[rows] = np.where(passed, note, why_not).tolist()
        found = rows[passed]
        self.values[found] = np.where(self.blank[found], np.nan, flow.values[passed])
        self.actions[found] = flow.actions[passed]
        self.knock_on[found] = flow.knock_on[passed]
        self.cost[found] = cost(flow.actions[passed])
        self.scores_after[found] = checked.scores[passed]
        self.broken[found] = checked.broken[passed]
        for row in rows[checked.leans_on_levels]:
            self.reason[row] = f"{note} {self._leaning(self.knock_on[row])}".strip()
        for row in found[self.broken[found].any(axis=1)]:
            names = listing(self._broken_rules(row))
            self.reason[row] = f"{note} Getting there breaks the rule or range of {names}.".strip()

    def _broken_rules(self, row: int) -> tuple[str, ...]:
        return tuple(self.features[j].name for j in np.flatnonzero(self.broken[row]))

    def _leaning(self, knock_on: Floats) -> str:
        changes = " and ".join(
            f"{quote(feature.name)} becoming {quote(feature.levels[int(code) - 1])}"
            for feature, code in zip(self.features, knock_on, strict=True)
            if feature.kind == "unordered" and code
        )
        return f"This plan relies on {changes} as a knock-on effect, which is not certain."

    def result(self, space: str) -> Result:
        index = self.factual.index
        broken_rules: list[tuple[str, ...]] = [()] * len(index)
        for row in np.flatnonzero(self.broken.any(axis=1)):
            broken_rules[row] = self._broken_rules(row)
        series = {
            "status": self.status,
            "reason": self.reason,
            "cost": self.cost,
            "score_before": self.scores,
            "score_after": self.scores_after,
            "exhaustive": self.exhaustive,
            "broken_rules": pd.Series(broken_rules, dtype=object).array,
        }
        return Result(
            space=space,
            factual=self.factual,
            counterfactual=decode(self.features, self.values, like=self.factual),
            action=decode_changes(self.features, self.actions, index),
            knock_on=decode_changes(self.features, self.knock_on, index),
            **{name: pd.Series(cells, index=index, name=name) for name, cells in series.items()},
        )

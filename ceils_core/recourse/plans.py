"""Collecting what the gate lets through, chunk by chunk, into a result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.errors import quote
from ceils_core.recourse.actions import decode_changes
from ceils_core.recourse.gate import gate
from ceils_core.recourse.problem import Problem, Proposal
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import decode, explain_gap
from ceils_core.types import Floats, Indices, Mask

NONE_EXISTS = "Every action that the rules allow was tried, and none reaches the goal."
NONE_FOUND = "The search found no action within the rules that reaches the goal."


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
        self.cost = np.where(already, 0.0, np.nan)
        self.scores_after = scores + self.cost
        self.values = np.where(already[:, None], values, np.nan)
        self.actions = self.values * 0 + 0.0
        self.knock_on = self.actions.copy()
        for row in np.flatnonzero(np.isnan(scores)):
            gaps = np.flatnonzero(np.isnan(values[row])).tolist()
            faults = [explain_gap(features[j], factual.iat[row, j]) for j in gaps]
            self.reason[row] = " ".join(faults) or "The model gave this row no score."

    def record(self, rows: Indices, problem: Problem, proposal: Proposal) -> None:
        checked = gate(problem, proposal.actions)
        passed, flow = checked.passed, checked.flow
        self.status[rows] = np.where(passed, "found", "not_found").tolist()
        self.exhaustive[rows] = proposal.exhaustive
        self.reason[rows[~passed]] = np.where(proposal.exhaustive, NONE_EXISTS, NONE_FOUND)[
            ~passed
        ].tolist()
        found = rows[passed]
        self.values[found] = flow.values[passed]
        self.actions[found] = flow.actions[passed]
        self.knock_on[found] = flow.knock_on[passed]
        self.cost[found] = problem.cost(flow.actions[passed])
        self.scores_after[found] = checked.scores[passed]
        for row in rows[checked.leans_on_levels]:
            self.reason[row] = self._leaning(self.knock_on[row])

    def _leaning(self, knock_on: Floats) -> str:
        changes = " and ".join(
            f"{quote(feature.name)} becoming {quote(feature.levels[int(code) - 1])}"
            for feature, code in zip(self.features, knock_on, strict=True)
            if feature.kind == "unordered" and code
        )
        return f"This plan relies on {changes} as a knock-on effect, which is not certain."

    def result(self) -> Result:
        index = self.factual.index
        series = {
            "status": self.status,
            "reason": self.reason,
            "cost": self.cost,
            "score_before": self.scores,
            "score_after": self.scores_after,
            "exhaustive": self.exhaustive,
            # The gate passes no latent-space plan that breaks a rule.
            "broken_rules": pd.Series([()] * len(index), dtype=object).array,
        }
        return Result(
            factual=self.factual,
            counterfactual=decode(self.features, self.values, like=self.factual),
            action=decode_changes(self.features, self.actions, index),
            knock_on=decode_changes(self.features, self.knock_on, index),
            **{name: pd.Series(cells, index=index, name=name) for name, cells in series.items()},
        )

"""A table and a model in the form that both peers support: whole numbers, and one-hot levels."""

import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_core.types import Floats

STEPS_IN_A_DEVIATION = 4
MOST_OF_A_LABEL = 2000
SECONDS = 600  # A row. Both count it on the clock, which a busy machine would use up.


@dataclass(frozen=True)
class Case:
    """A step costs 1, and so does a change of level. That is OCEAN's L1 cost."""

    table: pd.DataFrame
    outcome: pd.Series
    model: Any = None

    @classmethod
    def of(cls, data: pd.DataFrame, target: str, desired: str) -> "Case":
        """With as many rows of each label, since OCEAN has no threshold but one half."""
        outcome = 1 * (data[target] == desired)
        count = min(outcome.value_counts().min(), MOST_OF_A_LABEL)
        data = data.groupby(outcome).sample(count, random_state=0).drop(columns=target)
        table = data.loc[:, data.nunique() > 1].apply(_in_steps).reset_index(drop=True)
        return cls(table, outcome[data.index].reset_index(drop=True))

    def fitted(self, model: Any) -> "Case":
        return replace(self, model=model.fit(self.inputs, self.outcome))

    @cached_property
    def inputs(self) -> pd.DataFrame:
        parts = (pd.get_dummies(self.table[[x]], prefix_sep=" ", dtype=int) for x in self.table)
        return pd.concat(parts, axis=1)

    @property
    def weights(self) -> Floats:
        return np.where(self.inputs.columns.isin(self.table.columns), 1.0, 0.5)

    def denied(self, count: int) -> list[int]:
        places = np.flatnonzero(self.model.predict(self.inputs) == 0)
        return np.random.default_rng(0).permutation(places)[:count].tolist()

    def judged(self, rows: list[int], answers: list[dict[str, Any]]) -> pd.DataFrame:
        """A peer's answers, with their costs. A plan that the model denies has none."""
        costs = [self._cost(row, answer["plan"]) for row, answer in zip(rows, answers, strict=True)]
        return pd.DataFrame(answers).assign(cost=costs)

    def _cost(self, row: int, plan: list[float] | None) -> float:
        if plan is None:
            return np.inf
        if self.model.predict(pd.DataFrame([plan], columns=self.inputs.columns))[0] != 1:
            return np.nan
        return float(abs(plan - self.inputs.iloc[row]) @ self.weights)

    def exact(self, rows: list[int], limits: Mapping[str, int | None]) -> pd.DataFrame:
        """Only the features in `limits` may be acted on, by at most so many steps."""
        spreads = self.table.std(numeric_only=True)
        rules = dict.fromkeys(self.table, ceils.Rule("immutable")) | {
            name: ceils.Rule(effort=spreads.get(name, 1), max_increase=most, max_decrease=most)
            for name, most in limits.items()
        }
        graph = nx.empty_graph(list(self.table), nx.DiGraph)
        columns = dict.fromkeys(spreads.index, ceils.Column("whole", step=1))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            explainer = ceils.fit(self.table, graph, desired=1, model=self.model, columns=columns)
        answers = []
        for row in rows:
            start = time.process_time()
            one = explainer.explain(self.table.iloc[[row]], rules, engine="exact", seconds=SECONDS)
            cost = one.cost.item() if one.status.item() == "found" else np.inf
            answers.append((time.process_time() - start, one.exhaustive.item(), cost))
        return pd.DataFrame(answers, columns=["seconds", "proved", "cost"])


def _in_steps(cells: pd.Series) -> pd.Series:
    if cells.nunique() == 2:
        return 1 * (cells == cells.max())
    if cells.dtype == object:
        return cells
    return ((cells - cells.min()) / cells.std() * STEPS_IN_A_DEVIATION).round().astype(int)

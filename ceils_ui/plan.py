"""One row's plan or what-if, as the sentence, chart, graph and table all need it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ceils_core import Result
from ceils_core.analysis.usage import is_change
from ceils_core.models.fit import Fit
from ceils_core.recourse.constraints.rules import Rules
from ceils_core.recourse.explainer import BaseExplainer
from ceils_core.recourse.what_if import what_if
from ceils_core.table.columns import Feature


@dataclass(frozen=True)
class Change:
    """`action` and `knock_on` are None where there is none."""

    feature: Feature
    before: Any
    action: Any
    knock_on: Any
    after: Any
    helps: bool
    breaks_rule: bool

    @property
    def moves(self) -> bool:
        return self.action is not None or self.knock_on is not None

    @property
    def follows(self) -> bool:
        """An action that sets a category overrides whatever it would have turned to by itself."""
        is_set = self.feature.kind == "unordered" and self.action is not None
        return self.knock_on is not None and not is_set


@dataclass(frozen=True)
class Plan:
    """`changes` are in the table's order, and those that are `moving` have causes first."""

    changes: tuple[Change, ...]
    moving: tuple[Change, ...]
    score_before: float
    score_after: float

    @classmethod
    def of_result(cls, fit: Fit, row: pd.DataFrame, result: Result, line: int = 0) -> "Plan":
        """A row with no plan is shown as it is."""
        after = result.counterfactual if result.status.iloc[line] == "found" else result.factual
        action, knock_on, after = (x.iloc[[line]] for x in (result.action, result.knock_on, after))
        return _assemble(fit, row, action, knock_on, after, result.broken_rules.iloc[line])

    @classmethod
    def of_actions(cls, fit: Fit, row: pd.DataFrame, actions: pd.DataFrame, rules: Rules) -> "Plan":
        after, knock_on = what_if(fit, row, actions, rules)
        return _assemble(fit, row, actions, knock_on, after)


def _assemble(
    fit: Fit,
    before: pd.DataFrame,
    action: pd.DataFrame,
    knock_on: pd.DataFrame,
    after: pd.DataFrame,
    broken: tuple[str, ...] = (),
) -> Plan:
    """`before` is the whole row, with any other column that the model reads."""
    after = before.assign(**{name: cells.array for name, cells in after.items()})

    def score(row: pd.DataFrame) -> float:
        return float(BaseExplainer(fit).score(row).iloc[0])

    def cells(changes: pd.DataFrame) -> dict[str, Any]:
        return {name: changes[name].iloc[0] for name in changes.columns[is_change(changes).iloc[0]]}

    actions, knock_ons, final = cells(action), cells(knock_on), score(after)
    changes = []
    for feature in fit.causal.features:
        name = feature.name
        helps = name in knock_ons and (
            fit.goal.side * (final - score(after.assign(**{name: before[name]}))) > 0
        )
        was, becomes = before[name].iloc[0], after[name].iloc[0]
        pushes = actions.get(name), knock_ons.get(name)
        changes.append(Change(feature, was, *pushes, becomes, helps, name in broken))
    moving = tuple(changes[j] for j in fit.causal.order if changes[j].moves)
    return Plan(tuple(changes), moving, score(before), final)

"""One row's plan or what-if, as the sentence, chart, graph and table all need it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.analysis.usage import is_change
from ceils_core.present.context import Context
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature
from ceils_core.table.steps import STEP_DUST

FRAGILE = 0.5  # A plan that holds in fewer of the worlds than this is called a gamble.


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
    """`changes` are in the table's order, and those that are `moving` have causes first.

    Each constructor takes the whole row, with any other column that the model reads.
    """

    changes: tuple[Change, ...]
    moving: tuple[Change, ...]
    score_before: float
    score_after: float
    is_yes: bool

    @property
    def following(self) -> list[str]:
        return [change.feature.name for change in self.moving if change.follows]

    @classmethod
    def of_result(
        cls, context: Context, row: pd.DataFrame, result: Result, line: int = 0
    ) -> "Plan":
        """A row with no plan is shown as it is."""
        after = result.counterfactual if result.status.iloc[line] == "found" else result.factual
        actions, knock_ons = (_changes_in(x.iloc[[line]]) for x in (result.action, result.knock_on))
        broken = result.broken_rules.iloc[line]
        return _assemble(context, row, after.iloc[[line]], actions, knock_ons, broken)

    @classmethod
    def of_actions(cls, context: Context, row: pd.DataFrame, actions: pd.DataFrame) -> "Plan":
        """A what-if. Whatever moves beyond its own action is a knock-on effect."""
        after, acted = context.explainer.simulate(row, actions), _changes_in(actions)
        knock_ons = {
            x.name: _remainder(x, row[x.name].iloc[0], after[x.name].iloc[0], acted.get(x.name))
            for x in context.fit.causal.features
        }
        return _assemble(context, row, after, acted, knock_ons)

    @classmethod
    def of_counterfactual(cls, context: Context, row: pd.DataFrame, result: Result) -> "Plan":
        """A non-causal answer as its maker means it: values to reach, and nothing that follows."""
        plan = cls.of_result(context, row, result)
        changes = tuple(
            Change(
                x.feature,
                x.before,
                _remainder(x.feature, x.before, x.after),
                None,
                x.after,
                helps=False,
                breaks_rule=False,
            )
            for x in plan.changes
        )
        return replace(plan, changes=changes, moving=_moving(context, changes))


def _changes_in(line: pd.DataFrame) -> dict[str, Any]:
    return {name: line[name].iloc[0] for name in line.columns[is_change(line).iloc[0]]}


def _remainder(feature: Feature, before: Any, after: Any, action: Any = None) -> Any:
    """The part of a move that `action` doesn't account for, or None."""
    if pd.isna(before) or pd.isna(after):
        return None
    if feature.kind == "unordered":
        return after if action is None and after != before else None
    start, end = (
        feature.levels.index(x) if feature.is_category else float(x) for x in (before, after)
    )
    shift = round(float(end - start - (action or 0)), feature.exact_decimals)
    return shift if abs(shift) > feature.step * STEP_DUST else None


def _moving(context: Context, changes: tuple[Change, ...]) -> tuple[Change, ...]:
    return tuple(changes[j] for j in context.fit.causal.order if changes[j].moves)


def _assemble(
    context: Context,
    before: pd.DataFrame,
    after: pd.DataFrame,
    actions: dict[str, Any],
    knock_ons: dict[str, Any],
    broken: tuple[str, ...] = (),
) -> Plan:
    def score(row: pd.DataFrame) -> float:
        return float(context.explainer.score(row).iloc[0])

    after = before.assign(**{name: cells.array for name, cells in after.items()})
    first, (final, is_yes) = score(before), context.decide(after)
    side = context.fit.goal.sides(np.array([first]))[0]

    def change(feature: Feature) -> Change:
        name = feature.name
        action, knock_on = actions.get(name), knock_ons.get(name)
        helps = knock_on is not None and (
            side * (final - score(after.assign(**{name: before[name]}))) > 0
        )
        was, becomes = before[name].iloc[0], after[name].iloc[0]
        return Change(feature, was, action, knock_on, becomes, helps, name in broken)

    changes = tuple(map(change, context.fit.causal.features))
    return Plan(changes, _moving(context, changes), first, final, is_yes)

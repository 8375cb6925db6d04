"""Letting actions flow down the graph (the paper's equations 12 and 14).

Actions and knock-ons are matrices with one column a feature, in which 0 means none. A number's
or an ordered category's entry is a shift. An unordered category's is its new level's code plus 1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np

from ceils_core.models.mechanisms import Mechanism
from ceils_core.recourse.rules import FROZEN, Limit
from ceils_core.table.columns import Feature
from ceils_core.table.steps import tidy
from ceils_core.types import Floats, Indices, Mask

STEP_DUST = 1e-6  # A quotient this close to a whole number of steps counts as that number.


@dataclass(frozen=True, eq=False)
class CausalModel:
    features: tuple[Feature, ...]
    graph: nx.DiGraph
    mechanisms: Mapping[str, Mechanism]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {feature.name: position for position, feature in enumerate(self.features)}

    @cached_property
    def order(self) -> list[int]:
        return [self.positions[name] for name in nx.topological_sort(self.graph)]

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        return {
            self.positions[name]: [self.positions[parent.name] for parent in mechanism.parents]
            for name, mechanism in self.mechanisms.items()
        }


@dataclass(frozen=True, eq=False)
class Flow:
    """`rounded` marks the knock-ons that rounding to a step has altered."""

    values: Floats
    actions: Floats
    knock_on: Floats
    rounded: Mask


class World:
    """Some rows under some rules, with each row's own noise held fixed."""

    def __init__(self, causal: CausalModel, limits: Sequence[Limit], factual: Floats) -> None:
        self.causal, self.limits, self.factual = causal, limits, factual
        self.low = np.minimum(factual, [limit.low for limit in limits])
        self.high = np.maximum(factual, [limit.high for limit in limits])
        self.actionable = np.array([limit.mode not in FROZEN for limit in limits])
        self.follows = np.zeros(len(limits), dtype=bool)
        self._expected: dict[int, Floats] = {}
        for j in causal.order:
            parents = causal.parents.get(j, [])
            if limits[j].mode != "immutable" and (self.actionable | self.follows)[parents].any():
                self.follows[j] = True
                self._expected[j] = self._mechanism(j).predict(factual[:, parents])

    def propagate(
        self,
        rows: Indices,
        actions: Floats,
        *,
        confine: bool = False,
        unrounded: Sequence[bool] | None = None,
        hold_levels: bool = False,
    ) -> Flow:
        """Apply `actions[i]` to the factual row `rows[i]`.

        `confine` shortens each action to what the rules allow. `unrounded` marks the features
        whose knock-ons keep their fractions. `hold_levels` lets no unordered category follow.
        """
        values, actions = self.factual[rows], actions.copy()
        knock_on = np.zeros_like(values)
        changed, rounded = np.zeros((2, *values.shape), dtype=bool)
        for j in self.causal.order:
            feature = self.causal.features[j]
            sets_level = feature.kind == "unordered"
            reached = np.empty(0, dtype=np.intp)
            if self.follows[j] and not (hold_levels and sets_level):
                parents = self.causal.parents[j]
                reached = np.flatnonzero(changed[:, parents].any(axis=1))
            if len(reached):
                now = self._mechanism(j).predict(values[:, parents][reached])
                if sets_level:
                    knock_on[reached, j] = self._follow_level(j, rows[reached], now)
                else:
                    shift = now - self._expected[j][rows[reached]]
                    if unrounded is None or not unrounded[j]:
                        exact, shift = shift, np.rint(shift / feature.step) * feature.step
                        rounded[reached, j] = shift != exact
                    knock_on[reached, j] = self._cut_shift(j, rows[reached], shift)
            elif not actions[:, j].any():
                continue

            own, action, follows = values[:, j], actions[:, j], knock_on[:, j]
            after = np.where(follows > 0, follows - 1, own) if sets_level else own + follows
            if confine:
                action[:] = self._confine(j, rows, after, action)
            if sets_level:
                action[action - 1 == after] = 0
                final = np.where(action > 0, action - 1, after)
            else:
                final = np.where(action + follows == 0, own, self._settle(j, rows, after + action))
            changed[:, j] = final != own
            values[:, j] = final
        return Flow(values, actions, knock_on, rounded)

    def _mechanism(self, j: int) -> Mechanism:
        return self.causal.mechanisms[self.causal.features[j].name]

    def may_become(self, j: int, rows: Indices, codes: Floats) -> Mask:
        """Whether the rules let category j of these rows end on these levels."""
        allowed = self.limits[j].allowed
        within: Mask = (codes >= self.low[rows, j]) & (codes <= self.high[rows, j])
        if allowed is None:
            return within
        listed = allowed[codes.astype(np.intp).clip(0, len(allowed) - 1)]
        return within & (listed | (codes == self.factual[rows, j]))

    def _settle(self, j: int, rows: Indices, values: Floats) -> Floats:
        """Without the dust of binary sums, which could leave a value a hair past its bound."""
        feature = self.causal.features[j]
        values = tidy(values, feature.exact_decimals)
        inside = np.minimum(np.maximum(values, self.low[rows, j]), self.high[rows, j])
        return np.where(np.abs(inside - values) <= feature.step * STEP_DUST, inside, values)

    def _cut_shift(self, j: int, rows: Indices, shift: Floats) -> Floats:
        limit, own = self.limits[j], self.factual[rows, j]
        down = 0.0 if limit.bind_value and limit.may_raise else self.low[rows, j] - own
        up = 0.0 if limit.bind_value and limit.may_lower else self.high[rows, j] - own
        shift = np.minimum(np.maximum(shift, down), up)
        if limit.allowed is None:
            return shift
        wanted = own + np.rint(shift)
        stop = limit.stops[own.astype(np.intp), wanted.astype(np.intp)]
        return np.where(stop == wanted, shift, stop - own)

    def _follow_level(self, j: int, rows: Indices, after: Floats) -> Floats:
        """The Gumbel-max counterfactual, with its posterior draws fixed at their medians."""
        limit, own = self.limits[j], self.factual[rows, j].astype(np.intp)
        before, each = self._expected[j][rows], np.arange(len(rows))
        codes = np.arange(after.shape[1])
        open_to = self.may_become(j, rows[:, None], codes.astype(float)[None, :])
        if limit.bind_value:
            open_to &= codes > own[:, None] if limit.may_raise else codes < own[:, None]
        ratios = np.where(open_to, after / (1 + before), -1.0)
        ratios[each, own] = -1.0
        rival = ratios.argmax(axis=1)
        tiny = 1e-300  # A level that was impossible before and after has a ratio of 1.
        staying = np.maximum(after[each, own], tiny) / np.maximum(before[each, own], tiny)
        return np.where(ratios[each, rival] > staying, rival + 1.0, 0.0)

    def _confine(self, j: int, rows: Indices, start: Floats, action: Floats) -> Floats:
        feature, limit = self.causal.features[j], self.limits[j]
        if feature.kind == "unordered":
            direction = np.where(action - 1 > start, limit.may_raise, limit.may_lower)
            return np.where(direction & self.may_become(j, rows, action - 1), action, 0.0)
        down = np.floor((start - self.low[rows, j]) / feature.step + STEP_DUST) * limit.may_lower
        up = np.floor((self.high[rows, j] - start) / feature.step + STEP_DUST) * limit.may_raise
        action = np.minimum(np.maximum(action, -down * feature.step), up * feature.step)
        if limit.allowed is None:
            return action
        stop = limit.stops[start.astype(np.intp), (start + action).astype(np.intp)]
        return np.where(self.may_become(j, rows, start + action), action, stop - start)

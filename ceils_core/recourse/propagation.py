"""Letting actions flow down the graph (the paper's equations 12 and 14).

Actions and knock-ons are matrices with one column a feature, in which 0 means none. A number's
or an ordered category's entry is a shift. An unordered category's is its new level's code plus 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ceils_core.models.causal_model import CausalModel
from ceils_core.recourse.constraints.rules import FROZEN, Limit
from ceils_core.table.encoding import with_typical
from ceils_core.table.steps import STEP_DUST, tidy
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Flow:
    """`rounded` marks the knock-ons that rounding to a step has altered."""

    values: Floats
    actions: Floats
    knock_on: Floats
    rounded: Mask


class World:
    """Some rows under some rules, with each row's own noise held fixed. A blank is frozen."""

    def __init__(
        self,
        causal: CausalModel,
        limits: Sequence[Limit],
        factual: Floats,
        ranges: tuple[Floats, Floats] | None = None,
    ) -> None:
        self.causal, self.limits, self.blank = causal, limits, np.isnan(factual)
        self.factual = factual = with_typical(causal.features, factual)
        low, high = ranges or np.array([(limit.low, limit.high) for limit in limits]).T
        self.low = np.where(self.blank, factual, np.minimum(factual, low))
        self.high = np.where(self.blank, factual, np.maximum(factual, high))
        self.actionable = np.array([limit.mode not in FROZEN for limit in limits])
        # The features that listen to their parents, and those of them that an action can reach.
        self._expected = {
            j: self._predict(j, np.arange(len(factual)), factual[:, parents])
            for j, parents in causal.parents.items()
            if limits[j].mode != "immutable"
        }
        self.follows = np.zeros(len(limits), dtype=bool)
        for j in causal.order:
            if j in self._expected:
                self.follows[j] = (self.actionable | self.follows)[causal.parents[j]].any()

    def propagate(
        self,
        rows: Indices,
        actions: Floats,
        *,
        confine: bool = False,
        unrounded: Sequence[bool] | None = None,
        hold_levels: bool = False,
        clip: bool = False,
    ) -> Flow:
        """Apply `actions[i]` to the factual row `rows[i]`.

        `confine` shortens each action to what the rules allow. `unrounded` marks the features
        whose knock-ons keep their fractions. `hold_levels` lets no unordered category follow.
        `clip` keeps numbers in their range, whatever the rules say of the actions.
        """
        values, actions = self.factual[rows], actions.copy()
        knock_on = np.zeros_like(values)
        changed, rounded = np.zeros((2, *values.shape), dtype=bool)
        for j in self.causal.order:
            feature = self.causal.features[j]
            sets_level = feature.kind == "unordered"
            reached = np.empty(0, dtype=np.intp)
            if j in self._expected and not (hold_levels and sets_level):
                reached = np.flatnonzero(changed[:, self.causal.parents[j]].any(axis=1))
            if len(reached):
                exact = unrounded is not None and unrounded[j]
                knock_on[reached, j], rounded[reached, j] = self._knock_on(
                    j, rows[reached], values[:, self.causal.parents[j]][reached], exact
                )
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
            if clip:
                final = final.clip(self.low[rows, j], self.high[rows, j])
            changed[:, j] = final != own
            values[:, j] = final
        return Flow(values, actions, knock_on, rounded)

    def trace(self, values: Floats) -> Flow:
        """The ex post actions (section 4.1): those that, with their knock-ons, give `values`."""
        actions, knock_on = np.zeros((2, *values.shape))
        changed = values != self.factual
        for j, feature in enumerate(self.causal.features):
            parents = self.causal.parents[j] if j in self._expected else []
            if len(rows := np.flatnonzero(changed[:, parents].any(axis=1))):
                knock_on[rows, j], _ = self._knock_on(j, rows, values[:, parents][rows], False)
            own, follows, final = self.factual[:, j], knock_on[:, j], values[:, j]
            if feature.kind == "unordered":
                after = np.where(follows > 0, follows - 1, own)
                actions[:, j] = np.where(final == after, 0.0, final + 1)
            else:
                rest = tidy(final - own - follows, feature.exact_decimals)
                actions[:, j] = np.where(np.abs(rest) > feature.step * STEP_DUST, rest, 0.0)
        return Flow(values, actions, knock_on, np.zeros_like(changed))

    def _predict(self, j: int, rows: Indices, parent_values: Floats) -> Floats:
        return self.causal.mechanisms[self.causal.features[j].name].predict(parent_values)

    def _round(self, j: int, rows: Indices, shift: Floats) -> Floats:
        step = self.causal.features[j].step
        return np.rint(shift / step) * step

    def _handicap(self, j: int, rows: Indices) -> Floats | float:
        """How far behind each rival level finished in the Gumbel race: here, the median."""
        return 1.0

    def _knock_on(
        self, j: int, rows: Indices, parent_values: Floats, exact: bool
    ) -> tuple[Floats, Mask | bool]:
        """What these parents do to feature j, and whether rounding has altered that."""
        feature = self.causal.features[j]
        now = self._predict(j, rows, parent_values)
        if feature.kind == "unordered":
            return self._follow_level(j, rows, now), False
        if j in self.causal.exact:
            # A formula is never cut to fit. Where an operand is blank, it can't be worked out.
            known = ~self.blank[rows][:, [j, *self.causal.parents[j]]].any(axis=1)
            return np.where(known, now - self.factual[rows, j], 0.0), False
        shift = now - self._expected[j][rows]
        whole = shift if exact else self._round(j, rows, shift)
        return self._cut_shift(j, rows, whole), whole != shift

    def with_blanks(self, rows: Indices, values: Floats) -> Floats:
        return np.where(self.blank[rows], np.nan, values) if self._has_blanks else values

    @cached_property
    def _has_blanks(self) -> bool:
        return bool(self.blank.any())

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

    def knock_on_range(self, j: int) -> tuple[Floats, Floats]:
        limit, own = self.limits[j], self.factual[:, j]
        down = (self.low[:, j] - own) * (not (limit.bind_value and limit.may_raise))
        return down, (self.high[:, j] - own) * (not (limit.bind_value and limit.may_lower))

    def _cut_shift(self, j: int, rows: Indices, shift: Floats) -> Floats:
        limit, own, (down, up) = self.limits[j], self.factual[rows, j], self.knock_on_range(j)
        shift = np.minimum(np.maximum(shift, down[rows]), up[rows])
        if limit.allowed is None:
            return shift
        wanted = own + np.rint(shift)
        stop = limit.stops[own.astype(np.intp), wanted.astype(np.intp)]
        return np.where(stop == wanted, shift, stop - own)

    def rival_weights(self, j: int, rows: Indices) -> tuple[Floats, Floats]:
        """The Gumbel-max counterfactual, given its posterior draws as `_handicap`.

        A level of category j takes over if its new probability times its weight is the highest,
        and beats the own level's new probability over its old one, which is returned too.
        """
        limit, own = self.limits[j], self.factual[rows, j][:, None]
        before = self._expected[j][rows]
        codes = np.arange(float(before.shape[1]))[None, :]
        open_to = self.may_become(j, rows[:, None], codes) & (codes != own)
        if limit.bind_value:
            open_to &= codes > own if limit.may_raise else codes < own
        return open_to / (self._handicap(j, rows) + before), before[codes == own]

    def _follow_level(self, j: int, rows: Indices, after: Floats) -> Floats:
        own, each = self.factual[rows, j].astype(np.intp), np.arange(len(rows))
        weights, before = self.rival_weights(j, rows)
        ratios = after * weights
        rival = ratios.argmax(axis=1)
        tiny = 1e-300  # A level that was impossible before and after has a ratio of 1.
        staying = np.maximum(after[each, own], tiny) / np.maximum(before, tiny)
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

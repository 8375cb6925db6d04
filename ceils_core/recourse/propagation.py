"""Letting actions flow down the graph (the paper's equations 12 and 14).

Actions and knock-ons are matrices with one column a feature, in which 0 means none. A number's
or an ordered category's entry is a shift. An unordered category's is its new level's code plus 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ceils_core.models.causal_model import CausalModel
from ceils_core.recourse.constraints.room import Room
from ceils_core.table.steps import STEP_DUST, nearest_steps, tidy
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Flow:
    """`rounded` marks the knock-ons that rounding to a step has altered."""

    values: Floats
    actions: Floats
    knock_on: Floats
    rounded: Mask


class Propagator:
    """The structural equations for the rows of a room, with each row's own noise held fixed.

    `follows` marks the features that some action can reach through their causes.
    """

    def __init__(self, causal: CausalModel, room: Room) -> None:
        self.causal, self.room = causal, room
        rows = np.arange(len(room.factual))
        # For each feature that listens to its parents, what its equation gives before any action.
        self._expected = {
            j: self._predict(j, rows, room.factual[:, parents])
            for j, parents in causal.parents.items()
            if (room.movable[j] and room.listens[j]) or j in causal.formulas
        }
        self._shifts = {j: room.shifts(j) for j in self._expected}
        self.follows = np.zeros(len(causal.features), dtype=bool)
        for j in causal.order:
            if j in self._expected:
                self.follows[j] = (room.actionable | self.follows)[causal.parents[j]].any()

        self._parents = {j: np.array(causal.parents[j], dtype=np.intp) for j in self._expected}
        self._is_known = {
            j: ~room.blank[:, [j, *causal.parents[j]]].any(axis=1) for j in causal.formulas
        }
        self._is_root = np.array([feature.kind != "unordered" for feature in causal.features])
        self._is_root[[*self._expected, *room.levels]] = False
        self._one_by_one = [j for j in causal.order if not self._is_root[j]]
        self._all_open, self._dust = bool(room.open.all()), room.steps * STEP_DUST
        self._low, self._high = room.low.ravel(), room.high.ravel()
        self._decimals = np.array([feature.exact_decimals for feature in causal.features])

    def propagate(
        self,
        rows: Indices,
        actions: Floats,
        *,
        shorten: bool = False,
        unrounded: Sequence[bool] | Mask | None = None,
        hold_levels: bool = False,
        clip: bool = False,
    ) -> Flow:
        """Apply `actions[i]` to the factual row `rows[i]`.

        `shorten` cuts each action to what the room allows. `unrounded` marks the features whose
        knock-ons keep their fractions. `hold_levels` lets no unordered category follow.
        `clip` keeps numbers in their range, whatever the room says of the actions.
        """
        room = self.room
        values = room.factual.take(rows, axis=0)
        is_open = not shorten or self._all_open
        actions = actions.copy() if is_open else actions * room.open.take(rows, axis=0)
        # These hold a line for each feature, since that is how they are read.
        changed, rounded = np.zeros((2, *values.shape[::-1]), dtype=bool)
        flow = Flow(values, actions, np.zeros(values.shape), rounded.T)
        self._shift_roots(rows, flow, changed, shorten, clip)
        for j in self._one_by_one:
            sets_level = room.features[j].kind == "unordered"
            own, action, follows = values[:, j], actions[:, j], flow.knock_on[:, j]
            count = 0
            if j in self._expected and not (hold_levels and sets_level):
                reached = np.logical_or.reduce(changed.take(self._parents[j], axis=0)).nonzero()[0]
                count = len(reached)
            if count:
                exact = unrounded is not None and unrounded[j]
                causes = values.take(self._parents[j], axis=1).take(reached, axis=0)
                follows[reached], rounded[j][reached] = self._knock_on(
                    j, rows.take(reached), causes, exact
                )
            elif not np.count_nonzero(action):
                continue

            after = np.where(follows > 0, follows - 1, own) if sets_level else own + follows
            if shorten and np.count_nonzero(action):
                action[:] = room.shorten(j, rows, after, action)
            if sets_level:
                action[action - 1 == after] = 0
                final = np.where(action > 0, action - 1, after)
            else:
                settled = self._settle(j, rows * len(room.features) + j, after + action)
                final = np.where(action + follows == 0, own, settled)
            if clip:
                final = final.clip(room.low[rows, j], room.high[rows, j])
            changed[j] = final != own
            values[:, j] = final
        return flow

    def _shift_roots(
        self, rows: Indices, flow: Flow, changed: Mask, shorten: bool, clip: bool
    ) -> None:
        """Amounts that take no knock-on need no order, so all their actions are made at once."""
        width = len(self.room.features)
        cells = ((flow.actions != 0) & self._is_root).ravel().nonzero()[0]
        plans = cells // width
        j = cells - plans * width
        home = rows.take(plans) * width + j
        action, own = flow.actions.take(cells), flow.values.take(cells)
        if shorten:
            least, most = self._root_limits
            action = np.minimum(np.maximum(action, least.take(home)), most.take(home))
            flow.actions.put(cells, action)
        final = np.where(action == 0, own, self._settle(j, home, own + action))
        if clip:
            final = final.clip(self._low.take(home), self._high.take(home))
        flow.values.put(cells, final)
        changed.put(j * len(rows) + plans, final != own)

    @cached_property
    def _root_limits(self) -> Floats:
        """By row and root, the furthest action down and the furthest up."""
        room, rows = self.room, np.arange(len(self.room.factual))
        limits, furthest = np.zeros((2, *room.factual.shape)), np.array([[-np.inf], [np.inf]])
        for j in np.flatnonzero(self._is_root):
            limits[..., j] = room.shorten(j, rows, room.factual[:, j], furthest)
        return limits

    def trace(self, values: Floats) -> Flow:
        """The ex post actions (section 4.1): those that, with their knock-ons, give `values`."""
        actions, knock_on = np.zeros((2, *values.shape))
        changed = values != self.room.factual
        for j, feature in enumerate(self.causal.features):
            parents = self.causal.parents[j] if j in self._expected else []
            if len(rows := np.flatnonzero(changed[:, parents].any(axis=1))):
                knock_on[rows, j], _ = self._knock_on(j, rows, values[:, parents][rows], False)
            own, follows, final = self.room.factual[:, j], knock_on[:, j], values[:, j]
            if feature.kind == "unordered":
                after = np.where(follows > 0, follows - 1, own)
                actions[:, j] = np.where(final == after, 0.0, final + 1)
            else:
                rest = tidy(final - own - follows, feature.exact_decimals)
                actions[:, j] = np.where(np.abs(rest) > feature.step * STEP_DUST, rest, 0.0)
        return Flow(values, actions, knock_on, np.zeros_like(changed))

    def rival_weights(self, j: int, rows: Indices) -> tuple[Floats, Floats]:
        """The Gumbel-max counterfactual, given its posterior draws as `_handicap`.

        A level of category j takes over if its new probability times its weight is the highest,
        and beats the own level's new probability over its old one, which is returned too.
        """
        own, before = self.room.factual[rows, j][:, None], self._expected[j][rows]
        codes = np.arange(float(before.shape[1]))[None, :]
        open_to = self.room.may_become(j, rows[:, None], codes) & (codes != own)
        return open_to / (self._handicap(j, rows) + before), before[codes == own]

    # A sampled world overrides these three.

    def _predict(self, j: int, rows: Indices, parent_values: Floats) -> Floats:
        return self.causal.mechanisms[self.causal.features[j].name].predict(parent_values)

    def _round(self, j: int, rows: Indices, shift: Floats) -> Floats:
        feature = self.causal.features[j]
        return feature.amount(nearest_steps(shift, feature.step))

    def _handicap(self, j: int, rows: Indices) -> Floats | float:
        """How far behind each rival level finished in the Gumbel race: here, the median."""
        return 1.0

    def _knock_on(
        self, j: int, rows: Indices, parent_values: Floats, exact: bool
    ) -> tuple[Floats, Mask | bool]:
        """What these parents do to feature j, and whether rounding has altered that."""
        now = self._predict(j, rows, parent_values)
        if self.causal.features[j].kind == "unordered":
            return self._follow_level(j, rows, now), False
        if j in self.causal.formulas:
            # A formula is never cut to fit. Where an operand is blank, it can't be worked out.
            return np.where(self._is_known[j][rows], now - self.room.factual[rows, j], 0.0), False
        shift = now - self._expected[j][rows]
        whole = shift if exact else self._round(j, rows, shift)
        return self._cut_to_room(j, rows, whole), whole != shift

    def _cut_to_room(self, j: int, rows: Indices, shift: Floats) -> Floats:
        down, up = self._shifts[j]
        shift = np.minimum(np.maximum(shift, down[rows]), up[rows])
        if j not in self.room.levels:
            return shift
        own = self.room.factual[rows, j]
        wanted = own + np.rint(shift)
        stop = self.room.last_allowed_rank(j, own, wanted)
        return np.where(stop == wanted, shift, stop - own)

    def _follow_level(self, j: int, rows: Indices, after: Floats) -> Floats:
        own, each = self.room.factual[rows, j].astype(np.intp), np.arange(len(rows))
        weights, before = self.rival_weights(j, rows)
        ratios = after * weights
        rival = ratios.argmax(axis=1)
        tiny = 1e-300  # A level that was impossible before and after has a ratio of 1.
        staying = np.maximum(after[each, own], tiny) / np.maximum(before, tiny)
        return np.where(ratios[each, rival] > staying, rival + 1.0, 0.0)

    def _settle(self, j: int | Indices, cells: Indices, values: Floats) -> Floats:
        """Without the dust of binary sums, which could leave a value a hair past its bound.

        `cells` are places in the room's matrices, counted row by row.
        """
        values = tidy(values, self._decimals[j])
        inside = np.minimum(np.maximum(values, self._low.take(cells)), self._high.take(cells))
        return np.where(np.abs(inside - values) <= self._dust[j], inside, values)

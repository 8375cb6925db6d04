"""The actions flowing down the graph, as `Propagator` lets them."""

import math
from collections.abc import Sequence

import numpy as np

from ceils_core.errors import quote
from ceils_core.models.flat import FlatModel
from ceils_core.models.network import Network
from ceils_core.recourse.engines.exact.actions import Actions, Setting, Shift
from ceils_core.recourse.engines.exact.expressions import Expressions, amount_of
from ceils_core.recourse.engines.exact.forests import write_forest
from ceils_core.recourse.engines.exact.networks import write_network
from ceils_core.recourse.engines.exact.pieces import clipped, differs, largest, rounded
from ceils_core.recourse.engines.exact.prices import Price
from ceils_core.recourse.engines.exact.quantities import Amount, Cases, Level, Quantity, fixed
from ceils_core.recourse.engines.exact.reader import Reader
from ceils_core.recourse.engines.exact.sums import Sum, total, weighted
from ceils_core.table.expression import parse_value
from ceils_core.table.formula import Formula
from ceils_core.table.steps import STEP_DUST
from ceils_core.types import FIRST


class Flow:
    """`values` are the features' final values, which must lie in the room.

    With `beside`, this is the judge's second look at that flow: knock-ons keep their fractions
    where the model takes them, and nothing has to lie in the room.
    """

    def __init__(self, actions: Actions, price: Price, beside: "Flow | None" = None) -> None:
        self.program, self.problem, self.room = actions.program, actions.problem, actions.room
        self.actions, self.price, self.beside = actions, price, beside
        self.values: list[Quantity] = [fixed(x) for x in self.room.factual[0]]
        causal = self.problem.causal
        for j in causal.order:
            parents = causal.parents[j] if self.problem.propagator.follows[j] else []
            follows = not self.room.blank[0, j] and any(self._moves(k) for k in parents)
            if beside and not follows:
                self.values[j] = beside.values[j]
            elif isinstance(action := actions.each[j], Setting):
                self.values[j] = self._level(j, action, follows)
            elif j not in causal.formulas:
                self.values[j] = self._amount(j, action, follows)
            elif follows and not self.room.blank[0, parents].any():
                self.values[j] = self._formula(j)

    def _moves(self, j: int) -> bool:
        value = self.values[j].value
        return bool(value.terms) or value.constant != self.room.factual[0, j]

    def _outputs(self, j: int) -> list[Sum]:
        causal = self.problem.causal
        model: FlatModel | None = causal.mechanisms[self.room.features[j].name].flat
        assert model
        parents = [self.values[k] for k in causal.parents[j]]
        reader = Reader(model, parents, lambda values: model.inputs(values, None))
        if isinstance(model.function, Network):
            return write_network(self.program, model.function, reader)
        return write_forest(self.program, model.function, reader)[0]

    def _amount(self, j: int, action: Shift, follows: bool) -> Quantity:
        program, feature, own = self.program, self.room.features[j], self.room.factual[0, j]
        down, up = (round(x.item() / feature.step) for x in self.room.shifts(j))
        is_whole = not (follows and self.beside and self.problem.model.takes_fractions[j])
        steps = action.steps + (self._knock_on(j, down, up, is_whole) if follows else 0)
        if not steps.terms and not steps.constant:
            return fixed(own)
        low, high = program.tight_bounds([steps])[0] if follows else program.bounds(steps)
        if not self.beside:
            low, high = max(low, down), min(high, up)
        if is_whole:
            low, high = math.ceil(low - STEP_DUST), math.floor(high + STEP_DUST)
        steps = program.named(steps, low, high, whole=is_whole)
        rise, fall = (
            map(program.budget.above_relu, (steps, -steps)) if follows else (action.up, action.down)
        )
        floors = [(rise, lambda x: x.clip(0)), (fall, lambda x: (-x).clip(0))]
        priced = [self.price.floors[j]] if j in self.price.floors and not follows else []
        amount = Amount(program, feature, own, feature.step, steps, is_whole, (*floors, *priced))
        if j in self.room.levels and not self.beside:
            barred = ~self.room.may_become(j, FIRST, amount.cases.values)
            program.require(weighted(barred, amount.cases.flags), high=0)
        return amount

    def _knock_on(self, j: int, down: int, up: int, is_whole: bool) -> Sum:
        program, room, feature = self.program, self.room, self.room.features[j]
        before = self.problem.causal.expected(j, room.factual).item()
        shift = (self._outputs(j)[0] * feature.std + (feature.mean - before)) / feature.step
        (bounds,) = program.tight_bounds([shift])
        shift = rounded(program, shift, bounds) if is_whole else program.named(shift, *bounds)
        shift = clipped(program, shift, down, up)
        if j not in room.levels:
            return shift
        own = room.factual[0, j]
        nearest = rounded(program, shift, program.bounds(shift))
        wanted = Amount(program, feature, own, 1, nearest).cases
        stops = room.last_allowed_rank(
            j, np.array([own]), wanted.values.clip(0, len(feature.levels) - 1)
        )
        fraction = program.variable(-0.5, 0.5) if not is_whole else Sum()
        is_stopped = weighted(stops != wanted.values, wanted.flags)
        for way in (1, -1):
            program.require_if(is_stopped, way * fraction, 0)
            program.require_if(1 - is_stopped, way * (nearest + fraction - shift), 0)
        return weighted(stops - own, wanted.flags) + fraction

    def _level(self, j: int, action: Setting, follows: bool) -> Level:
        program, room = self.program, self.room
        after = self._follow_level(j) if follows else fixed(room.factual[0, j])
        starts = after.cases.values
        if not self.beside:
            for code, flag in action.flags.items():
                allowed = np.where(code > starts, room.may_raise[j], room.may_lower[j])
                program.require(
                    flag + weighted(~allowed | (code == starts), after.cases.flags), high=1
                )
        if not action.flags:
            return after
        kept = [program.flag() for _ in starts] if len(starts) > 1 else [1 - action.size]
        program.require(total(kept) + action.size, 1, 1)
        for stays, flag in zip(kept, after.cases.flags, strict=True):
            program.require(stays - flag, high=0)
        codes, flags = np.append(starts, list(action.flags)), [*kept, *action.flags.values()]
        return Level(
            Cases(np.unique(codes), [weighted(codes == x, flags) for x in np.unique(codes)])
        )

    def _follow_level(self, j: int) -> Level:
        """The Gumbel-max race is won by the largest logit, after a handicap for each level."""
        own = int(self.room.factual[0, j])
        (weights,), (before,) = self.problem.propagator.rival_weights(j, FIRST)
        weights[own] = 1 / max(before, 1e-300)
        codes, logits = np.flatnonzero(weights), self._outputs(j)
        leads = [logits[x] - logits[own] + math.log(weights[x] / weights[own]) for x in codes]
        bounds = self.program.tight_bounds(leads)
        able = [k for k, (_, high) in enumerate(bounds) if high >= -STEP_DUST]
        flags = largest(self.program, [self.program.named(leads[k], *bounds[k]) for k in able])
        return Level(Cases(codes[able].astype(float), flags))

    def _formula(self, j: int) -> Quantity:
        program, room, feature = self.program, self.room, self.room.features[j]
        mechanism, parents = (
            self.problem.causal.mechanisms[feature.name],
            self.problem.causal.parents[j],
        )
        formula, own = mechanism.function, room.factual[0, j]
        assert isinstance(formula, Formula)
        amounts = {
            str(room.features[k].name): amount_of(room.features[k], self.values[k]) for k in parents
        }
        what = f"the formula for {quote(feature.name)}"
        value = Expressions(program, lambda x: amounts[x.name], what).value(
            parse_value(formula.expression, what)
        )
        origin, unit, is_whole = own, feature.step, formula.digits is not None
        if formula.digits is not None:
            origin, unit = round(own, formula.digits), 10.0**-formula.digits
        steps = (value - origin) / unit
        (bounds,) = program.tight_bounds([steps])
        steps = rounded(program, steps, bounds) if is_whole else program.named(steps, *bounds)
        if abs(self.problem.causal.expected(j, room.factual).item() - own) > STEP_DUST * unit:
            steps, is_whole = (
                self._unless_still(parents, steps, (own - origin) / unit),
                is_whole and own == origin,
            )
        low, high = program.bounds(steps)
        if not self.beside:
            low = max(low, (room.low[0, j] - origin) / unit - STEP_DUST)
            high = min(high, (room.high[0, j] - origin) / unit + STEP_DUST)
        if is_whole:
            low, high = math.ceil(low - STEP_DUST), math.floor(high + STEP_DUST)
        return Amount(
            program,
            feature,
            origin,
            unit,
            program.named(steps, low, high, whole=is_whole),
            is_whole,
        )

    def _unless_still(self, parents: Sequence[int], steps: Sum, own: float) -> Sum:
        """A cell that its formula doesn't quite give stays as it is until an operand moves."""
        program, (low, high) = self.program, self.program.bounds(steps)
        result, moves, changes = program.variable(min(low, own), max(high, own)), program.flag(), []
        for k in parents:
            quantity, start = self.values[k], self.room.factual[0, k]
            if isinstance(quantity, Level):
                shift, is_whole = 1 - quantity.flag(start), True
            else:
                shift = (quantity.value - start) / quantity.unit
                is_whole = quantity.is_whole and quantity.origin == start
            changes.append(differs(program, shift, 0) if is_whole else Sum(1.0))
            for way in (1, -1):
                program.require_if(1 - moves, way * shift, STEP_DUST)
        program.require(total(changes) - moves, low=0)
        for way in (1, -1):
            program.require_if(moves, way * (result - steps), 0)
            program.require_if(1 - moves, way * (result - own), 0)
        return result

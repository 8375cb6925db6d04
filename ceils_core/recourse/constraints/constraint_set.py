"""Reading rules into constraints, and asking all of those at once."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.causal_model import CausalModel
from ceils_core.models.fit import Fit
from ceils_core.recourse.constraints.action_limit import ActionLimit
from ceils_core.recourse.constraints.clocks import HORIZON, Clocks
from ceils_core.recourse.constraints.codes import Codes
from ceils_core.recourse.constraints.condition import Condition
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.direction import Direction
from ceils_core.recourse.constraints.formula_column import FormulaColumn
from ceils_core.recourse.constraints.levels import Levels
from ceils_core.recourse.constraints.loosening import Lifting, Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.constraints.rules import Rule, Rules, check_rule, rules_by_feature
from ceils_core.recourse.constraints.stated import Stated, read_stated
from ceils_core.recourse.constraints.timing import Timing
from ceils_core.recourse.constraints.together import Group
from ceils_core.recourse.constraints.value_range import ValueRange
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Indices, Label, Mask


@dataclass(frozen=True, eq=False)
class ConstraintSet:
    """What `rules` were read into, and the constraints beside them.

    A way out may loosen the rules, lengthen the `horizon` and drop any of the `policies`, which go
    by how they were stated. It never touches the `facts`, or what else is `fixed`.
    """

    causal: CausalModel
    rules: dict[str, Rule]
    from_rules: tuple[Constraint, ...]
    fixed: tuple[Constraint, ...] = ()
    facts: Mapping[Stated, Sequence[Constraint]] = field(default_factory=dict)
    policies: Mapping[Stated, Sequence[Constraint]] = field(default_factory=dict)
    horizon: int = HORIZON

    def __iter__(self) -> Iterator[Constraint]:
        return iter(self._all)

    @cached_property
    def _all(self) -> tuple[Constraint, ...]:
        stated = itertools.chain(*self.facts.values(), *self.policies.values())
        clocks = [Clocks(self.horizon)] * self.timing.matters
        return *self.from_rules, *clocks, *stated, *self.fixed

    @cached_property
    def _checks(self) -> list[Constraint]:
        """Those that a finished plan can break."""
        return [x for x in self if type(x).broken_by is not Constraint.broken_by]

    @cached_property
    def has_conditions(self) -> bool:
        """Whether the judge may have to mend a plan by acting on more than was asked."""
        return any(isinstance(x, Condition) for x in self)

    @cached_property
    def timing(self) -> Timing:
        return Timing.of(self.causal.features, self.rules)

    def plus(self, *constraints: Constraint) -> "ConstraintSet":
        return replace(self, fixed=(*self.fixed, *constraints))

    def with_stated(
        self, data: pd.DataFrame, facts: Sequence[Stated], policies: Sequence[Stated] = ()
    ) -> "ConstraintSet":
        features, facts = self.causal.features, [x for x in facts if x not in self.facts]
        more = {x: read_stated(x, features, data) for x in facts}
        liftable = {
            x: read_stated(x, features, data) for x in policies if x not in {*self.facts, *more}
        }
        return replace(self, facts={**self.facts, **more}, policies={**self.policies, **liftable})

    def with_rules(self, rules: Rules | None) -> "ConstraintSet":
        read = rules_by_feature(rules, self.causal.features)
        return replace(self, rules=read, from_rules=tuple(_read(read, self.causal)))

    def without(self, policy: Stated) -> "ConstraintSet":
        return replace(self, policies={x: y for x, y in self.policies.items() if x != policy})

    def room(self, values: Floats) -> Room:
        room = Room(self.causal.features, values, self.timing)
        for constraint in self:
            constraint.narrow(room)
        return room

    @property
    def actionable(self) -> list[str]:
        """The features that a plan may act on. No one acts on a clock."""
        room = self.room(np.empty((0, len(self.rules))))
        return [x for x, j in room.positions.items() if room.actionable[j] and room.listens[j]]

    @property
    def groups(self) -> list[tuple[int, ...]]:
        return [x.positions for x in self if isinstance(x, Group)]

    def breaches(
        self, room: Room, rows: Indices, actions: Floats, values: Floats
    ) -> list[tuple[Constraint, Mask]]:
        """Each constraint that any of these plans breaks, with those that do."""
        found = ((x, x.broken_by(room, rows, actions, values)) for x in self._checks)
        return [(x, np.broadcast_to(bad, len(rows))) for x, bad in found if np.count_nonzero(bad)]

    def loosenings(self, room: Room) -> list[Loosening | Lifting]:
        """For the room's one row. Nothing can be done about a blank."""
        own = (*self.from_rules, *(x for x in self if isinstance(x, Clocks)))
        offers = (offer for constraint in own for offer in constraint.loosenings(room))
        usable = [x for x in offers if isinstance(x, Lifting) or not room.blank[0, x.j]]
        return usable + [Lifting("constraint", policy) for policy in self.policies]

    def phrases(self, feature: str, show: Callable[[Label], str]) -> list[str]:
        return [phrase for constraint in self for phrase in constraint.phrases(feature, show)]


def read_rules(rules: Rules | None, fit: Fit) -> ConstraintSet:
    """No plan may use a code, or a level that the fit can't score, whatever the rules say."""
    fixed: list[Constraint] = []
    for j, feature in enumerate(fit.causal.features):
        if unscorable := fit.unscorable_levels.get(feature.name):
            scorable = tuple(x for x in feature.levels if x not in unscorable)
            fixed.append(Levels(feature.name, scorable))
        if feature.special:
            fixed.append(Codes(feature.name, (j,), feature.special))
    return ConstraintSet(fit.causal, {}, (), tuple(fixed)).with_rules(rules)


def _read(rules: Mapping[str, Rule], causal: CausalModel) -> Iterator[Constraint]:
    freezers = [name for name, rule in rules.items() if rule.freeze_ancestors]
    frozen = {ancestor for name in freezers for ancestor in nx.ancestors(causal.graph, name)}
    for j, feature in enumerate(causal.features):
        name, rule = feature.name, rules[feature.name]
        check_rule(rule, feature)
        if rule.mode == "clock" and (j in causal.formulas or name in frozen):
            why = "a cause of what is frozen" if name in frozen else "a formula"
            raise InputError(f"{quote(name)} is {why}, so it can't be a clock.")
        if j in causal.formulas:
            yield FormulaColumn(name)
        if name in frozen or rule.mode == "immutable":
            yield Direction(name, "immutable", freezes_ancestors=rule.freeze_ancestors)
        else:
            only_follows = j in causal.formulas and not rule.bind_value
            yield Direction(name, "non_actionable" if only_follows else rule.mode, rule.bind_value)
            yield from _domain(rule, feature)


def _domain(rule: Rule, feature: Feature) -> Iterator[Constraint]:
    ends = rule.minimum, rule.maximum
    yield ValueRange(feature.name, *feature.bounds(*ends, "The rule"), stated=ends)
    if (rule.max_decrease, rule.max_increase) != (None, None):
        yield ActionLimit(feature.name, rule.max_decrease, rule.max_increase)
    if rule.levels is not None:
        codes = (int(feature.code(level, "The rule")) for level in rule.levels)
        yield Levels(feature.name, tuple(feature.levels[code] for code in codes))

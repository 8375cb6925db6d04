"""Reading rules into constraints, and asking all of those at once."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from ceils_core.models.causal_model import CausalModel
from ceils_core.models.fit import Fit
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.direction import Direction
from ceils_core.recourse.constraints.formula_column import FormulaColumn
from ceils_core.recourse.constraints.levels import Levels
from ceils_core.recourse.constraints.loosening import Loosening
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.constraints.rules import Rule, Rules, check_rule, rules_by_feature
from ceils_core.recourse.constraints.value_range import ValueRange
from ceils_core.table.columns import Feature
from ceils_core.types import Floats, Indices, Label, Mask


@dataclass(frozen=True, eq=False)
class ConstraintSet:
    """What `rules` were read into, and `fixed` constraints that a way out may not loosen."""

    causal: CausalModel
    rules: dict[str, Rule]
    from_rules: tuple[Constraint, ...]
    fixed: tuple[Constraint, ...] = ()

    def __iter__(self) -> Iterator[Constraint]:
        return iter((*self.from_rules, *self.fixed))

    def plus(self, *constraints: Constraint) -> "ConstraintSet":
        return replace(self, fixed=(*self.fixed, *constraints))

    def with_rules(self, rules: Rules | None) -> "ConstraintSet":
        read = rules_by_feature(rules, self.causal.features)
        return replace(self, rules=read, from_rules=tuple(_read(read, self.causal)))

    def room(self, values: Floats) -> Room:
        room = Room(self.causal.features, values)
        for constraint in self:
            constraint.narrow(room)
        return room

    @property
    def actionable(self) -> list[str]:
        """The features that a plan may act on."""
        room = self.room(np.empty((0, len(self.rules))))
        return [name for name, j in room.positions.items() if room.actionable[j]]

    def kept_by(self, room: Room, rows: Indices, actions: Floats, values: Floats) -> Mask:
        broken = np.zeros(len(rows), dtype=bool)
        for constraint in self:
            if (found := constraint.broken_by(room, rows, actions, values)) is not False:
                broken |= found
        return ~broken

    def loosenings(self, room: Room) -> list[Loosening]:
        """For the room's one row. Nothing can be done about a blank."""
        offers = (offer for constraint in self.from_rules for offer in constraint.loosenings(room))
        return [offer for offer in offers if not room.blank[0, offer.j]]

    def phrases(self, feature: str, show: Callable[[Label], str]) -> list[str]:
        return [phrase for constraint in self for phrase in constraint.phrases(feature, show)]


def read_rules(rules: Rules | None, fit: Fit) -> ConstraintSet:
    """No plan may use a level that the fit can't score, whatever the rules say."""
    scorable = tuple(
        Levels(feature.name, tuple(x for x in feature.levels if x not in unscorable))
        for feature in fit.causal.features
        if (unscorable := fit.unscorable_levels.get(feature.name))
    )
    return ConstraintSet(fit.causal, {}, (), scorable).with_rules(rules)


def _read(rules: Mapping[str, Rule], causal: CausalModel) -> Iterator[Constraint]:
    freezers = [name for name, rule in rules.items() if rule.freeze_ancestors]
    frozen = {ancestor for name in freezers for ancestor in nx.ancestors(causal.graph, name)}
    for j, feature in enumerate(causal.features):
        name, rule = feature.name, rules[feature.name]
        check_rule(rule, feature)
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
    if rule.levels is not None:
        codes = (int(feature.code(level, "The rule")) for level in rule.levels)
        yield Levels(feature.name, tuple(feature.levels[code] for code in codes))

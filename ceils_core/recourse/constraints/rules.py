"""What may be done to each feature, as users state it and as propagation needs it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import networkx as nx
import numpy as np

from ceils_core.errors import InputError, check_choice, check_positive, quote
from ceils_core.table.columns import Feature
from ceils_core.table.names import match_all
from ceils_core.types import Floats, Label, Mask

Mode = Literal["actionable", "increase_only", "decrease_only", "non_actionable", "immutable"]
MODES: tuple[Mode, ...] = get_args(Mode)
ONE_WAY: tuple[Mode, ...] = ("increase_only", "decrease_only")
FROZEN: tuple[Mode, ...] = ("non_actionable", "immutable")


@dataclass(frozen=True)
class Rule:
    """How one feature may change.

    `minimum` and `maximum` bound its final value, and `levels` lists what a category may become.
    `effort` multiplies the cost of acting on it. `bind_value` stops knock-on effects from moving
    it against a one-way mode. `freeze_ancestors` keeps an immutable feature still by freezing
    its causes, where otherwise their effect on it is cut.
    """

    mode: Mode = "actionable"
    _: KW_ONLY
    minimum: Label = None
    maximum: Label = None
    levels: Collection[Label] | None = None
    effort: float = 1.0
    bind_value: bool = False
    freeze_ancestors: bool = False


def modes_for(feature: Feature) -> list[Mode]:
    return [mode for mode in MODES if feature.has_direction or mode not in ONE_WAY]


def with_mode(rule: Rule, mode: Mode) -> Rule:
    """A switch belongs to the mode that it was set under."""
    return (
        rule
        if mode == rule.mode
        else replace(rule, mode=mode, bind_value=False, freeze_ancestors=False)
    )


Rules: TypeAlias = Mapping[str, Rule | str]


@dataclass(frozen=True, eq=False)
class Limit:
    """A checked rule in the feature's own coding."""

    mode: Mode
    low: float
    high: float
    allowed: Mask | None
    effort: float
    bind_value: bool

    @property
    def may_raise(self) -> bool:
        return self.mode in ("actionable", "increase_only")

    @property
    def may_lower(self) -> bool:
        return self.mode in ("actionable", "decrease_only")

    @cached_property
    def stops(self) -> Floats:
        """`stops[a, b]` is the allowed rank nearest to b on the way from a, or else a itself."""
        assert self.allowed is not None
        count = len(self.allowed)
        stops = np.repeat(np.arange(count, dtype=float)[:, None], count, axis=1)
        for start in range(count):
            for way, end in ((1, count), (-1, -1)):
                for rank in range(start + way, end, way):
                    stops[start, rank] = rank if self.allowed[rank] else stops[start, rank - way]
        return stops


def rules_by_feature(rules: Rules | None, features: Sequence[Feature]) -> dict[str, Rule]:
    rules = {} if rules is None else rules
    if not isinstance(rules, Mapping):
        raise InputError(f"rules must map features to rules; got {type(rules).__name__}.")
    names = match_all(rules, [f.name for f in features], "The rule's feature", "the features")
    given = {
        names[key]: rule if isinstance(rule, Rule) else Rule(rule)  # type: ignore[arg-type]
        for key, rule in rules.items()
    }
    return {feature.name: given.get(feature.name, Rule()) for feature in features}


def resolve_rules(
    rules: Rules | None, features: Sequence[Feature], graph: nx.DiGraph
) -> tuple[Limit, ...]:
    given = rules_by_feature(rules, features)
    limits = {feature.name: resolve_rule(given[feature.name], feature) for feature in features}
    for name in [name for name, rule in given.items() if rule.freeze_ancestors]:
        for ancestor in nx.ancestors(graph, name):
            limits[ancestor] = replace(limits[ancestor], mode="immutable")
    return tuple(limits.values())


def resolve_rule(rule: Rule, feature: Feature) -> Limit:
    what = f"The rule for {quote(feature.name)}"
    check_choice(what, rule.mode, MODES)
    if rule.mode not in modes_for(feature):
        raise InputError(
            f"{what} is {rule.mode}, but its levels have no order. Make the column an ordered "
            "category, or list the levels it may become."
        )
    if rule.bind_value and rule.mode not in ONE_WAY:
        raise InputError(f"{what} sets bind_value, which needs increase_only or decrease_only.")
    if rule.freeze_ancestors and rule.mode != "immutable":
        raise InputError(f"{what} sets freeze_ancestors, which needs the mode immutable.")
    low, high = feature.bounds(rule.minimum, rule.maximum, what)
    effort = check_positive(f"{what}, its effort", rule.effort)
    return Limit(rule.mode, low, high, _allowed(rule, feature, what), effort, rule.bind_value)


def _allowed(rule: Rule, feature: Feature, what: str) -> Mask | None:
    if rule.levels is None:
        return None
    if not feature.is_category:
        raise InputError(f"{what} lists levels, but it is a number. Use minimum and maximum.")
    if isinstance(rule.levels, str) or not isinstance(rule.levels, Collection):
        raise InputError(f"{what} needs its levels as a list; got {quote(rule.levels)}.")
    codes = [feature.code(level, what) for level in rule.levels]
    return np.isin(np.arange(len(feature.levels)), codes)

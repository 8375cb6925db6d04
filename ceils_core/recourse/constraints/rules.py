"""What may be done to each feature, as users state it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, TypeAlias, get_args

from ceils_core.errors import InputError, check_choice, check_number, check_positive, quote
from ceils_core.table.columns import Feature
from ceils_core.table.names import match_all
from ceils_core.types import Label

Mode = Literal[
    "actionable", "increase_only", "decrease_only", "non_actionable", "immutable", "clock"
]
MODES: tuple[Mode, ...] = get_args(Mode)
ONE_WAY: tuple[Mode, ...] = ("increase_only", "decrease_only")
FROZEN: tuple[Mode, ...] = ("non_actionable", "immutable")


@dataclass(frozen=True)
class Rule:
    """How one feature may change. Where only the mode matters, its name will do for a rule.

    Parameters
    ----------
    mode : str, default "actionable"
        - "actionable": a plan may act on it either way.
        - "increase_only", "decrease_only": a plan may act on it in that direction only.
        - "non_actionable": no plan acts on it, but it follows its causes.
        - "immutable": it never changes.
        - "clock": it grows by `pace` each month by itself, as an age does, and takes no knock-on.
    minimum, maximum : number or level, optional
        The least and the most that it may end on, in place of the column's own range. A row
        that starts outside them may stay where it is, or come closer.
    levels : list, optional
        The levels that a category may become. A row may always keep its own.
    effort : float or dict, default 1.0
        Multiplies the cost of acting on it. For a category, it may be given for each level that
        a plan could end on. Levels that are left out have 1.
    bind_value : bool, default False
        With a one-way mode, also stop knock-on effects from moving it the other way.
    freeze_ancestors : bool, default False
        With "immutable", also freeze all its causes. Otherwise they may change, and their
        effect on it is cut.
    pace : float, optional
        The most that an action can do in a month. For a category, that counts ranks or changes.
        With no pace, an action is instant.
    max_increase, max_decrease : float or str, optional
        The largest action: an amount, or a share of the row's own value such as "25%".

    Raises
    ------
    InputError
        When the rule is used, if it doesn't suit its feature.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"pay": range(10), "savings": range(10)})
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(data.columns, nx.DiGraph), desired=ceils.AtLeast(8),
    ...     model=lambda rows: 2 * rows["pay"] + rows["savings"],
    ... )
    >>> rules = {"pay": ceils.Rule("increase_only", maximum=3), "savings": "increase_only"}
    >>> explainer.explain(data.head(1), rules).counterfactual
       pay  savings
    0    3        2
    """

    mode: Mode = "actionable"
    _: KW_ONLY
    minimum: Label = None
    maximum: Label = None
    levels: Collection[Label] | None = None
    effort: float | Mapping[Label, float] = 1.0
    bind_value: bool = False
    freeze_ancestors: bool = False
    pace: float | None = None
    max_increase: float | str | None = None
    max_decrease: float | str | None = None


def modes_for(feature: Feature) -> list[Mode]:
    unsuited = (*ONE_WAY * (not feature.has_direction), *["clock"] * feature.is_category)
    return [mode for mode in MODES if mode not in unsuited]


def with_mode(rule: Rule, mode: Mode) -> Rule:
    """A switch belongs to the mode that it was set under, and a clock's pace to the clock."""
    if mode == rule.mode:
        return rule
    rule = replace(rule, pace=None) if rule.mode == "clock" else rule
    if mode == "clock":
        rule = replace(rule, pace=1.0, max_increase=None, max_decrease=None)
    return replace(rule, mode=mode, bind_value=False, freeze_ancestors=False)


def with_effort_times(rule: Rule, factor: float, feature: Feature) -> Rule:
    if not isinstance(rule.effort, Mapping):
        return replace(rule, effort=rule.effort * factor)
    given = {feature.code(level, "The effort"): x for level, x in rule.effort.items()}
    efforts = {level: factor * given.get(code, 1.0) for code, level in enumerate(feature.levels)}
    return replace(rule, effort=efforts)


def share_of(text: str, what: str = "A limit") -> float:
    if not (found := re.fullmatch(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*%\s*", text)):
        raise InputError(f'{what} must be an amount, or a share such as "25%"; got {quote(text)}.')
    return float(found[1]) / 100


Rules: TypeAlias = Mapping[str, Rule | str]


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


def check_rule(rule: Rule, feature: Feature) -> None:
    what = f"The rule for {quote(feature.name)}"
    check_choice(what, rule.mode, MODES)
    if rule.mode == "clock" and (feature.is_category or rule.pace is None):
        raise InputError(f"{what} is clock, which needs a number and its pace for a month.")
    if rule.mode not in modes_for(feature):
        raise InputError(
            f"{what} is {rule.mode}, but its levels have no order. Make the column an ordered "
            "category, or list the levels it may become."
        )
    if rule.bind_value and rule.mode not in ONE_WAY:
        raise InputError(f"{what} sets bind_value, which needs increase_only or decrease_only.")
    if rule.freeze_ancestors and rule.mode != "immutable":
        raise InputError(f"{what} sets freeze_ancestors, which needs the mode immutable.")
    feature.bounds(rule.minimum, rule.maximum, what)
    _check_effort(rule.effort, feature, what)
    _check_limits(rule, feature, what)
    if rule.levels is not None:
        _check_levels(rule.levels, feature, what)


def _check_effort(effort: float | Mapping[Label, float], feature: Feature, what: str) -> None:
    if isinstance(effort, Mapping):
        _check_levels(effort, feature, what)
    for each in effort.values() if isinstance(effort, Mapping) else [effort]:
        check_positive(f"{what}, its effort", each)


def _check_limits(rule: Rule, feature: Feature, what: str) -> None:
    if rule.pace is not None:
        check_positive(f"{what}, its pace", rule.pace)
    for name in ("max_increase", "max_decrease"):
        if (most := getattr(rule, name)) is None:
            continue
        if feature.kind == "unordered" or rule.mode == "clock":
            instead = "a horizon" if rule.mode == "clock" else "levels"
            raise InputError(f"{what} sets {name}, which doesn't suit it. Use {instead}.")
        if isinstance(most, str) and not feature.is_category:
            share_of(most, f"{what}, its {name},")
        elif check_number(f"{what}, its {name},", most) < 0:
            raise InputError(f"{what} has a negative {name}. Give its size, such as {-most}.")


def _check_levels(levels: Collection[Label], feature: Feature, what: str) -> None:
    if not feature.is_category:
        raise InputError(f"{what} lists levels, but it is a number. Use minimum and maximum.")
    if isinstance(levels, str) or not isinstance(levels, Collection):
        raise InputError(f"{what} needs its levels as a list; got {quote(levels)}.")
    for level in levels:
        feature.code(level, what)

"""What may be done to each feature, as users state it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal, TypeAlias, get_args

from ceils_core.errors import InputError, check_choice, check_positive, quote
from ceils_core.table.columns import Feature
from ceils_core.table.names import match_all
from ceils_core.types import Label

Mode = Literal["actionable", "increase_only", "decrease_only", "non_actionable", "immutable"]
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
    minimum, maximum : number or level, optional
        The least and the most that it may end on, in place of the column's own range. A row
        that starts outside them may stay where it is, or come closer.
    levels : list, optional
        The levels that a category may become. A row may always keep its own.
    effort : float, default 1.0
        Multiplies the cost of acting on it.
    bind_value : bool, default False
        With a one-way mode, also stop knock-on effects from moving it the other way.
    freeze_ancestors : bool, default False
        With "immutable", also freeze all its causes. Otherwise they may change, and their
        effect on it is cut.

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
    check_positive(f"{what}, its effort", rule.effort)
    if rule.levels is not None:
        _check_levels(rule.levels, feature, what)


def _check_levels(levels: Collection[Label], feature: Feature, what: str) -> None:
    if not feature.is_category:
        raise InputError(f"{what} lists levels, but it is a number. Use minimum and maximum.")
    if isinstance(levels, str) or not isinstance(levels, Collection):
        raise InputError(f"{what} needs its levels as a list; got {quote(levels)}.")
    for level in levels:
        feature.code(level, what)

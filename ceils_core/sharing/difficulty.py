"""What a person finds easy, hard or impossible. It tightens the rules and never loosens them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, get_args

import pandas as pd

from ceils_core.errors import check_choice, quote
from ceils_core.models.fit import Fit
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.constraint_set import read_rules
from ceils_core.recourse.constraints.room import Room
from ceils_core.recourse.constraints.rules import Rule, with_effort_times, with_mode
from ceils_core.table.encoding import encode

Ease = Literal["easy", "hard", "impossible"]
EASES: tuple[Ease, ...] = get_args(Ease)
HARD_EFFORT = 5


def open_features(project: Project, fit: Fit) -> list[str]:
    """Those that the analyst's rules let a person act on."""
    return read_rules(project.active_rules, fit).actionable


def tightened(project: Project, fit: Fit, row: pd.DataFrame, eases: Mapping[str, Ease]) -> Project:
    """The project with rules for this one row. A mark on a feature that isn't open is ignored."""
    rules = project.active_rules
    room = read_rules(rules, fit).room(encode(fit.causal.features, row))
    for name in open_features(project, fit):
        ease, j = eases.get(name, "easy"), fit.causal.positions[name]
        check_choice(f"The mark on {quote(name)}", ease, EASES)
        if ease == "hard":
            rules[name] = with_effort_times(rules[name], HARD_EFFORT, room.features[j])
        elif ease == "impossible":
            rules[name] = _no_action(rules[name], room, j)
    return replace(project, rules=rules)


def _no_action(rule: Rule, room: Room, j: int) -> Rule:
    """It still follows its causes, but no further than the analyst's rule would let it."""
    follows = with_mode(rule, "non_actionable")
    if (room.may_rise[j] and room.may_fall[j]) or room.blank[0, j]:
        return follows
    feature, ends = room.features[j], (room.low[0, j], room.high[0, j])
    low, high = (feature.levels[int(end)] if feature.is_category else float(end) for end in ends)
    return replace(follows, minimum=low, maximum=high)

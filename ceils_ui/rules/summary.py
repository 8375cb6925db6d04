"""What a rule says besides its mode, in a few words."""

from collections.abc import Iterator, Mapping

from ceils_core import Rule
from ceils_core.present import wording
from ceils_core.recourse.constraints.rules import FROZEN, ONE_WAY
from ceils_core.table.columns import Feature

PERIODS = {"a month": 1, "a year": 12}
MOST_LEVELS_NAMED = 3


def period_of(pace: float | None) -> str:
    """The period over which a monthly pace is a round amount."""
    return "a year" if pace and round(pace, 4) != pace else "a month"


def limit_text(limit: float | str | None) -> str:
    return "" if limit is None else limit if isinstance(limit, str) else wording.number(limit)


def rule_summary(feature: Feature, rule: Rule) -> str:
    return " · ".join(_phrases(feature, rule))


def _phrases(feature: Feature, rule: Rule) -> Iterator[str]:
    if rule.mode not in FROZEN and rule.pace:
        yield _pace(feature, rule.pace, is_clock=rule.mode == "clock")
    if rule.mode not in (*FROZEN, "clock"):
        yield from _action_phrases(rule)
    if rule.mode != "immutable":
        yield from _range_phrases(feature, rule)
    if rule.bind_value:
        yield "its causes can't move it back"
    if rule.freeze_ancestors:
        yield "its causes are fixed too"


def _pace(feature: Feature, pace: float, *, is_clock: bool) -> str:
    if feature.is_category:
        months = round(1 / pace, 2)
        step = "a step" if feature.kind == "ordered" else "a change"
        return f"{step} takes {wording.number(months)} month{'s' * (months != 1)}"
    period = period_of(pace)
    amount = wording.number(round(pace * PERIODS[period], 8))
    return f"{'grows by' if is_clock else 'at most'} {amount} {period}"


def _action_phrases(rule: Rule) -> Iterator[str]:
    if rule.max_increase is not None and rule.mode != "decrease_only":
        yield f"up by {limit_text(rule.max_increase)} at most"
    if rule.max_decrease is not None and rule.mode != "increase_only":
        yield f"down by {limit_text(rule.max_decrease)} at most"
    if isinstance(rule.effort, Mapping):
        yield "effort by level"
    elif rule.effort != 1:
        yield f"effort {wording.number(rule.effort)}"


def _range_phrases(feature: Feature, rule: Rule) -> Iterator[str]:
    if feature.kind == "unordered" and rule.mode in ONE_WAY:
        end = feature.levels[-1 if rule.mode == "increase_only" else 0]
        yield f"may only become {wording.label(end)}"
    if rule.minimum is not None:
        yield f"no lower than {wording.cell(feature, rule.minimum)}"
    if rule.maximum is not None:
        yield f"no higher than {wording.cell(feature, rule.maximum)}"
    if rule.levels:
        names = [wording.label(level) for level in rule.levels]
        few = len(names) <= MOST_LEVELS_NAMED
        yield f"may become {' or '.join(names) if few else f'one of {len(names)} levels'}"

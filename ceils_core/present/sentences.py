"""A plan in a sentence or two, as HTML."""

import re
from html import escape

from ceils_core.present import wording
from ceils_core.present.context import Context
from ceils_core.present.plan import Change, Plan
from ceils_core.table.names import words_in

# These can get better by going down, so "rises" or "falls" would leave the reader guessing.
GRADES = {"rating", "rank", "grade", "score"}


def plan_sentence(plan: Plan, context: Context) -> str:
    your = "your " if context.about_people else ""
    ending = _ending(plan, context)
    actions = [
        action_phrase(change, context) for change in plan.moving if change.action is not None
    ]
    if not actions:
        return f"With no action, {ending}"
    actions[0] = capital(actions[0])
    doing = wording.join([f'<span class="action">{action}</span>' for action in actions])
    effects = [change for change in plan.moving if change.follows]
    following = "".join(
        f'{your}<span class="knock-on">{effect_phrase(x, context, x is effects[0])}</span>, '
        for x in effects
    )
    return f"{doing}. {capital(following + 'and ' * bool(effects) + ending)}"


def baseline_sentence(plan: Plan, context: Context) -> str:
    """An ordinary counterfactual names new values, and says nothing of how to reach them."""
    values = [
        f"{escape(x.feature.name)} were <b>{escape(wording.cell(x.feature, x.after))}"
        f"{unit_of(x, context)}</b>"
        for x in plan.changes
        if x.moves and x.after != x.before
    ]
    ending = _ending(plan, context, "would go")
    return f"if {wording.join(values)}, with all else the same, {ending}"


def _ending(plan: Plan, context: Context, goes: str = "goes") -> str:
    goal = context.fit.goal
    before, after = (wording.plain_score(x, goal) for x in (plan.score_before, plan.score_after))
    course = "stays at" if before == after else f"{goes} from <b>{before}</b> to"
    return f"{score_name(context)} {course} <b>{after}</b>."


def score_name(context: Context) -> str:
    subject = "score" if context.fit.goal.is_label else f"predicted {escape(context.target)}"
    return f"{'your' if context.about_people else 'the'} {subject}"


def capital(text: str) -> str:
    return text[0].upper() + text[1:]


def action_phrase(change: Change, context: Context) -> str:
    feature, name = change.feature, escape(change.feature.name)
    if feature.kind == "unordered":
        return f"change {name} to {escape(wording.label(change.after))}"
    # Where a knock-on adds to the action, naming the end would count it twice.
    names_end = not change.follows
    if names_end and feature.name.lower() == "age" and change.action > 0:
        return f"wait until {name} is {escape(wording.cell(feature, change.after))}"
    verb = "raise" if change.action > 0 else "lower"
    if names_end and feature.is_category:
        return f"{verb} {name} to {escape(wording.label(change.after))}"
    size = wording.change(feature, change.action)[1:]
    return f"{verb} {name} by {size}{unit_of(change, context)}"


def ends_of(change: Change) -> tuple[str, str]:
    before, after = (escape(wording.cell(change.feature, x)) for x in (change.before, change.after))
    return before, after


def unit_of(change: Change, context: Context) -> str:
    unit = None if change.feature.is_category else context.units.get(change.feature.name)
    return f"&nbsp;{escape(unit)}" if unit else ""


def effect_phrase(change: Change, context: Context, first: bool) -> str:
    feature, subject = change.feature, escape(change.feature.name) + " then" * first
    before, after = ends_of(change)
    s = "" if re.search(r"[a-z][^isu]s$", feature.name) else "s"  # Hours rise; a status rises.
    if feature.kind == "unordered":
        return f"{subject} change{s} from {before} to {after}"
    verb = "rise" if change.knock_on > 0 else "fall"
    if change.action is not None:
        size = wording.change(feature, change.knock_on)[1:] + unit_of(change, context)
        if (change.action > 0) == (change.knock_on > 0):
            return f"{subject} {verb}{s} by a further {size}"
        return f"{subject} {verb}{s} back by {size}"
    verb = "improve" if change.helps and GRADES & words_in(feature.name) else verb
    return f"{subject} {verb}{s} from {before} to {after}{unit_of(change, context)}"

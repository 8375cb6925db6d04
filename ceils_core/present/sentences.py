"""A plan in a sentence or two, as HTML."""

import re
from html import escape

import numpy as np

from ceils_core.models.goal import Goal
from ceils_core.present import wording
from ceils_core.present.context import Context
from ceils_core.present.plan import Change, Plan, Step
from ceils_core.table.names import words_in

# These can get better by going down, so "rises" or "falls" would leave the reader guessing.
GRADES = {"rating", "rank", "grade", "score"}
PREPOSITION = re.compile(r"[ _-](?:across|among|as|at|by|for|from|in|of|on|per|since|to|with)[ _-]")
CLOCKS_NAMED, EFFECTS_NAMED, FEW_STEPS = 2, 3, 2
RATE_ERROR = 0.05


def plan_sentence(plan: Plan, context: Context) -> str:
    ending = _ending(plan, context)
    if not (plan.steps or plan.months):
        return f"With no action, {ending}"
    effects = _effects(plan, context)
    following = "".join(f"{effect}, " for effect in effects)
    # Among many steps, the clocks are worth their words only if the plan waits for them.
    has_room = plan.clocks and (plan.waits or len(plan.steps) <= FEW_STEPS)
    passing = f" Meanwhile {wording.join(_passing(plan, context))}." if has_room else ""
    return (
        f"{_doing(plan, context)}{passing} {capital(following + 'and ' * bool(effects) + ending)}"
    )


def _doing(plan: Plan, context: Context) -> str:
    """What is done at once comes first, and then what takes time."""

    def listed(phrases: list[str], lead: str = "") -> str:
        if not phrases:
            return ""
        first = phrases[0] if lead else capital(phrases[0])
        return f"{lead}{wording.join([_marked(x, 'action') for x in (first, *phrases[1:])])}."

    at_once, gradual = (
        [step_phrase(x, context, plan.months) for x in plan.steps if takes_time(x) == slow]
        for slow in (False, True)
    )
    span = wording.count(plan.months, "month")
    if plan.waits and not gradual:
        at_once.append(f"wait {span}")
    elif plan.waits and not any(monthly_rate(x[0], plan.months) for x in plan.steps if len(x) == 1):
        gradual.append("wait until those months are up")
    return f"{listed(at_once)} {listed(gradual, f'Over {span}, ')}".strip()


def _effects(plan: Plan, context: Context) -> list[str]:
    """Of many knock-on effects, only those that move the score most are named."""
    changes, your = [x for x in plan.moving if x.follows], "your " * context.about_people
    most = len(changes) if len(changes) <= EFFECTS_NAMED else EFFECTS_NAMED - 1
    largest = sorted(changes, key=lambda x: -abs(x.gain))[:most]
    named = [x for x in changes if x in largest]
    phrases = [your + _marked(effect_phrase(x, context, x is named[0])) for x in named]
    return phrases + [f"{len(changes) - most} other values follow"] * (len(changes) > most)


def _passing(plan: Plan, context: Context) -> list[str]:
    """Of many clocks, only the one that helps most is named."""
    clocks, your = plan.clocks, "your " * context.about_people
    named = clocks if len(clocks) <= CLOCKS_NAMED else clocks[:1]
    phrases = [your + _marked(effect_phrase(x, context, False)) for x in named]
    others = len(clocks) - len(named)
    return phrases + [f"{others} other values move on with time"] * bool(others)


def _marked(phrase: str, style: str = "knock-on") -> str:
    return f'<span class="{style}">{phrase}</span>'


def takes_time(step: Step) -> bool:
    return any(change.is_gradual for change in step)


def step_phrase(step: Step, context: Context, months: int) -> str:
    change = step[0]
    if len(context.group_of(change.feature.name)) > 1:
        return _group_phrase(step, context)
    if not (rate := monthly_rate(change, months)):
        return action_phrase(change, context)
    verb, unit = "raise" if change.action > 0 else "lower", unit_of(change, context)
    total = wording.change(change.feature, change.action)[1:]
    return f"{verb} {escape(change.feature.name)} by {rate}{unit} a month ({total}{unit} in all)"


def monthly_rate(change: Change, months: int) -> str:
    """Empty where a rate would say nothing, as with 2 cards over 9 months."""
    feature = change.feature
    if not change.is_gradual or feature.is_category or months < 2:
        return ""
    rate = abs(float(change.action)) / months
    shown = round(rate, feature.decimals)
    if np.isclose(shown, rate, 1e-9, 0):
        return wording.number(shown, feature.decimals)
    # Rounded any more coarsely, the months would not add up to the total.
    is_close = abs(shown - rate) <= RATE_ERROR * rate
    return f"about {wording.number(shown, feature.decimals)}" * is_close


def switch_of(step: Step) -> tuple[str, str] | None:
    """The names of the flag that goes off and the flag that comes on, if that is all the step."""
    names = {
        (wording.label(x.before).lower(), wording.label(x.after).lower()): x.feature.name
        for x in step
    }
    for off, on in wording.FLAGS:
        if len(step) == 2 and names.keys() == {(on, off), (off, on)}:
            return names[on, off], names[off, on]
    return None


def step_title(step: Step) -> str:
    """As plain text."""
    if switch := switch_of(step):
        return " → ".join(switch)
    return " with ".join(change.feature.name for change in step[:2]) + "…" * (len(step) > 2)


def _group_phrase(step: Step, context: Context) -> str:
    if switch := switch_of(step):
        off, on = (escape(f"“{name}”" if " " in name else name) for name in switch)
        return f"switch from {off} to {on}"
    settings = [f"{escape(x.feature.name)} to {ends_of(x)[1]}{unit_of(x, context)}" for x in step]
    return f"change {settings[0]}" + f" (with {wording.join(settings[1:])})" * (len(step) > 1)


def timeline_sentence(plan: Plan, goal: Goal) -> str:
    """What the chart of the months shows, as plain text."""
    now, *later = dict.fromkeys([0, plan.months // 2, plan.months])
    scores = [
        f"{wording.plain_score(plan.timeline[month], goal)} after {wording.count(month, 'month')}"
        for month in later
    ]
    course = wording.join([f"{wording.plain_score(plan.timeline[now], goal)} now", *scores])
    return f"At an even pace, the score is {course}."


def baseline_sentence(plan: Plan, context: Context) -> str:
    """An ordinary counterfactual names new values, and says nothing of how to reach them."""
    values = [
        f"{escape(x.feature.name)} were <b>{escape(wording.cell(x.feature, x.after))}"
        f"{unit_of(x, context)}</b>"
        for x in plan.changes
        if x.moves and x.after != x.before and not x.is_clock
    ]
    values += [f"<b>{wording.count(plan.months, 'month')}</b> had passed"] * bool(plan.clocks)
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
    if feature.kind == "unordered" and change.after == change.before:
        return f"keep {name} at {escape(wording.label(change.after))}"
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
    # Hours rise, but a status rises, and so does a balance on cards.
    s = "" if re.search(r"[a-z][^isu]s$", PREPOSITION.split(feature.name)[0]) else "s"
    if feature.kind == "unordered":
        return f"{subject} change{s} from {before} to {after}"
    verb = "rise" if change.knock_on > 0 else "fall"
    if change.action is not None:
        size = wording.change(feature, change.knock_on)[1:] + unit_of(change, context)
        if (change.action > 0) == (change.knock_on > 0):
            return f"{subject} {verb}{s} by a further {size}"
        return f"{subject} {verb}{s} back by {size}"
    if change.is_clock:
        return f"{subject} reach{'es' * bool(s)} {after}{unit_of(change, context)}"
    verb = "improve" if change.helps and GRADES & words_in(feature.name) else verb
    return f"{subject} {verb}{s} from {before} to {after}{unit_of(change, context)}"

"""A decision and its plans as cards of HTML, in plain words and with no one else's data."""

from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd

from ceils_core import Result
from ceils_core.models.fit import Fit
from ceils_core.project.project import Project
from ceils_core.recourse.explainer import BaseExplainer
from ceils_core.table.columns import Feature
from ceils_core.table.steps import tidy
from ceils_ui import wording
from ceils_ui.plan import Change, Plan
from ceils_ui.sentence import action_phrase, capital, effect_phrase, ends_of, unit_of

FEW_FACTS = 10  # More than these are folded away, so that a phone's screen reaches the plans.


def decision_card(project: Project, fit: Fit, row: pd.DataFrame, *, folded: bool = True) -> str:
    """Unless `folded` is off, a long list of values opens only on request."""
    score, goal = float(BaseExplainer(fit).score(row).iloc[0]), fit.goal
    if np.isnan(score):
        verdict, why = "There is no answer yet", "A detail that it needs is missing."
    else:
        verdict = f"The answer is {'yes' if goal.is_met(np.array([score]))[0] else 'no'}"
        why = (
            f"{_score_name(project, fit)} is <b>{wording.plain_score(score, goal)}</b>. "
            f"A yes needs {wording.goal_text(goal)}."
        )
    features = fit.causal.features
    facts = "".join(_fact(project, feature, row[feature.name].iloc[0]) for feature in features)
    is_open = not folded or len(features) <= FEW_FACTS
    return (
        f'<section class="card decision"><h2>{verdict}</h2><p>{why}</p>'
        f"<details{' open' * is_open}><summary>What it is based on</summary>"
        f"<dl>{facts}</dl></details></section>"
    )


def plan_card(project: Project, fit: Fit, plan: Plan, title: str) -> str:
    doing = [_step(x, project) for x in plan.moving if x.action is not None]
    following = [_effect(x, project) for x in plan.moving if x.follows and not _pulls_back(x)]
    before, after = (
        wording.plain_score(x, fit.goal) for x in (plan.score_before, plan.score_after)
    )
    reached = fit.goal.is_met(np.array([plan.score_after]))[0]
    return (
        f'<section class="card plan"><h3>{escape(title)}</h3>'
        f"{_part(wording.ACTION, doing)}{_part(wording.KNOCK_ON, following)}"
        f'<p class="ending">{_score_name(project, fit)} goes from {before} to <b>{after}</b>: '
        f"{'a <b>yes</b>' if reached else 'still a <b>no</b>'}.</p></section>"
    )


def message_card(message: str) -> str:
    return f'<p class="message">{escape(message)}</p>' * bool(message)


def as_given(fit: Fit, row: pd.DataFrame, result: Result) -> Plan:
    """A non-causal answer as its maker means it: new values to reach, and nothing that follows."""
    plan = Plan.of_result(fit, row, result)
    changes = tuple(
        replace(x, action=_difference(x), knock_on=None, helps=False, breaks_rule=False)
        for x in plan.changes
    )
    moving = tuple(changes[j] for j in fit.causal.order if changes[j].moves)
    return replace(plan, changes=changes, moving=moving)


def _difference(change: Change) -> object:
    feature = change.feature
    if not change.moves or change.after == change.before:
        return None
    if feature.kind == "unordered":
        return change.after
    start, end = (
        feature.levels.index(x) if feature.is_category else float(x)
        for x in (change.before, change.after)
    )
    return float(tidy(np.array([end - start], dtype=float), feature.exact_decimals)[0])


def _score_name(project: Project, fit: Fit) -> str:
    subject = "score" if fit.goal.is_label else f"predicted {escape(project.target)}"
    return f"{'Your' if project.about_people else 'The'} {subject}"


def _fact(project: Project, feature: Feature, value: object) -> str:
    name = wording.titled(feature.name, project.units.get(feature.name))
    return f"<div><dt>{escape(name)}</dt><dd>{escape(wording.cell(feature, value))}</dd></div>"


def _pulls_back(change: Change) -> bool:
    """Told apart, an action and a knock-on that undo each other would read as a contradiction."""
    return change.follows and change.action is not None and change.action * change.knock_on < 0


def _step(change: Change, project: Project) -> str:
    before, after = ends_of(change)
    step, unit = action_phrase(change, project), unit_of(change, project)
    if _pulls_back(change):
        name, way = escape(change.feature.name), "higher" if change.knock_on > 0 else "lower"
        step = (
            f"keep {name} at {after}{unit}" if before == after else f"bring {name} to {after}{unit}"
        )
        course = f"now {before}; " * (before != after) + f"by itself it would end up {way}"
    elif before == after:
        step, course = f"keep {escape(change.feature.name)} at {after}", "or it would change"
    elif change.follows:
        course = "on top of what follows"
    else:
        course = f"from {before}" + f" to {after}{unit}" * (not change.feature.is_category)
    return f'<span class="action">{capital(step)}</span><small>{course}</small>'


def _effect(change: Change, project: Project) -> str:
    your, effect = "Your " * project.about_people, effect_phrase(change, project, False)
    note = ""
    if change.feature.kind == "unordered":
        note = "<small>This is an estimate, and may not happen.</small>"
    elif change.action is not None:
        before, after = ends_of(change)
        note = f"<small>from {before} to {after}{unit_of(change, project)} in all</small>"
    return f'<span class="knock-on">{your}{effect}</span>{note}'


def _part(heading: str, items: list[str]) -> str:
    return f"<h4>{heading}</h4><ul><li>{'</li><li>'.join(items)}</li></ul>" if items else ""

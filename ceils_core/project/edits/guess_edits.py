"""Taking first guesses into a project and out again, and answering their questions."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ceils_core.analysis.guesses.guess import Guess
from ceils_core.analysis.guesses.questions import Question, unanswered
from ceils_core.analysis.guesses.survey import Survey
from ceils_core.errors import InputError
from ceils_core.project.edits import column_edits, graph_edits
from ceils_core.project.project import Project
from ceils_core.table.columns import Column


def holds(project: Project, guess: Guess) -> bool:
    column = project.columns.get(guess.name, Column())
    if guess.leaves_out:
        return guess.name not in project.features
    return (
        set(guess.codes) <= set(column.special or ())
        and (not guess.order or guess.order == tuple(column.order or ()))
        and (not guess.formula or guess.formula == project.mechanisms.get(guess.name))
        and (not guess.fact or guess.fact in project.facts)
        and all(project.rules.get(name) == rule for name, rule in guess.rules.items())
    )


def relevant(project: Project, found: Survey) -> list[Guess]:
    """Without those about columns that the user has left out, or has made another kind."""
    return [
        guess
        for guess in found.guesses
        if guess.leaves_out
        or (set(guess.names) <= set(project.features) and not _has_own_kind(project, guess.name))
    ]


def adopt(project: Project, guesses: Iterable[Guess]) -> Project:
    for guess in guesses:
        if not holds(project, guess):
            # A formula can clash with the graph that the user drew. It then stays on offer.
            with contextlib.suppress(InputError):
                project = _adopt(project, guess)
    return project


def withdraw(project: Project, guesses: Iterable[Guess]) -> Project:
    for guess in guesses:
        if holds(project, guess):
            project = _withdraw(project, guess)
    return project


def open_questions(project: Project, found: Survey) -> list[Question]:
    """Those about features whose rule is still the safe one, or is the answer yes."""
    settled = {x for guess in found.guesses if holds(project, guess) for x in guess.rules}
    free = {x for x in project.features if not _has_own_kind(project, x)}
    free -= settled | project.formulas.keys()
    return [
        question
        for question in found.questions
        if question.rules.keys() <= free
        and all(_is_ordered_as(project, name, question) for name in question.rules)
        and (is_allowed(project, question) or _is_unanswered(project, question))
    ]


def is_allowed(project: Project, question: Question) -> bool:
    return all(project.rules.get(name) == rule for name, rule in question.rules.items())


def answer(project: Project, question: Question, allowed: bool) -> Project:
    if allowed:
        return replace(project, rules={**project.rules, **question.rules})
    return _ask_again(project, question.rules)


def accept(project: Project, found: Survey) -> Project:
    """Confirms only the rules that the review shows."""
    held = [guess for guess in found.guesses if holds(project, guess)]
    shown = {name for x in held for name in x.rules}
    shown |= {name for x in open_questions(project, found) for name in x.rules}
    idle = {x for x, rule in project.active_rules.items() if rule.mode == "non_actionable"}
    return replace(project, confirmed=project.confirmed | (shown | idle) & set(project.features))


def _adopt(project: Project, guess: Guess) -> Project:
    if guess.leaves_out:
        return project.with_features(set(project.features) - {guess.name})
    if guess.formula:
        return column_edits.set_formula(project, guess.name, guess.formula)
    if guess.fact:
        return replace(project, facts=(*project.facts, guess.fact))
    if guess.codes:
        return _with_column(project, guess.name, special=guess.codes)
    if guess.order:
        return _ask_again(_with_column(project, guess.name, order=guess.order), guess.names)
    return replace(project, rules={**project.rules, **guess.rules})


def _withdraw(project: Project, guess: Guess) -> Project:
    if guess.leaves_out:
        return project.with_features([*project.features, guess.name])
    if guess.formula:
        project = column_edits.set_formula(project, guess.name, None)
        return graph_edits.remove_edges(project, *((x, guess.name) for x in guess.formula.names))
    if guess.fact:
        return replace(project, facts=tuple(x for x in project.facts if x != guess.fact))
    if guess.codes:
        return _with_column(project, guess.name, special=None)
    if guess.order:
        project = _with_column(project, guess.name, kind=None, order=None)
    return _ask_again(project, guess.names)


def _with_column(project: Project, name: str, **changes: Any) -> Project:
    columns = {**project.columns, name: replace(project.columns.get(name, Column()), **changes)}
    return replace(project, columns={key: x for key, x in columns.items() if x != Column()})


def _ask_again(project: Project, names: Iterable[str]) -> Project:
    safe = {name: unanswered(project.data[name]) for name in names}
    return replace(project, rules={**project.rules, **safe})


def _is_unanswered(project: Project, question: Question) -> bool:
    return all(project.active_rules[name].mode == "non_actionable" for name in question.rules)


def _is_ordered_as(project: Project, name: str, question: Question) -> bool:
    cells, order = project.data[name], project.columns.get(name, Column()).order
    if order is None and getattr(cells.dtype, "ordered", False):
        order = cells.cat.categories.tolist()
    return not question.order or question.order == tuple(order or ())


def _has_own_kind(project: Project, name: str) -> bool:
    column = project.columns.get(name, Column())
    return column.kind in ("ordered", "unordered") and project.data[name].dtype.kind in "iuf"

"""Writing a draft's questions."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ceils_core.study.design import Design, Kind, Question, Stage
from ceils_core.study.template import revised, with_new_question
from ceils_ui.study.draft import Draft, stripped

STAGES: dict[Stage, tuple[str, str]] = {
    "before": ("Before the cases", "Asked once."),
    "case": ("With each case", "Asked below the decision and its plan."),
    "after": ("After the cases", "Asked once."),
    "comparison": (
        "Comparing two plans",
        "Each case again, with its causal and its non-causal plan as Plan A and Plan B. This comes "
        "last, so that it can't colour a rating. With no question here, it is left out.",
    ),
}
KINDS: dict[Kind, tuple[str, str]] = {
    "rating": ("Rating scale", ":material/linear_scale:"),
    "options": ("One of a list", ":material/radio_button_checked:"),
    "text": ("Free text", ":material/notes:"),
    "attention": ("Attention check", ":material/visibility:"),
    "choice": ("Choice between plans", ":material/compare_arrows:"),
}


def edit_questions(draft: Draft) -> None:
    for stage, (title, note) in STAGES.items():
        side, main = st.columns([1, 3], gap="large")
        with side, st.container(gap=None):
            st.markdown(f"**{title}**")
            st.caption(note)
        with main, st.container(gap="xsmall"):
            for question in draft.design.asked(stage):
                _question_row(draft, question)
            kinds = [kind for kind in KINDS if kind != "choice" or stage == "comparison"]
            names = {KINDS[kind][0]: kind for kind in kinds}
            if name := st.menu_button(
                "Add a question",
                list(names),
                key=f"add-{stage}",
                type="tertiary",
                icon=":material/add:",
            ):
                draft.edit(partial(with_new_question, stage=stage, kind=names[name]))
                st.rerun()


def _question_row(draft: Draft, question: Question) -> None:
    place = draft.design.questions.index(question)
    kind, icon = KINDS[question.kind]

    def field(widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        def save(value: Any) -> None:
            value = _lines(value) if name == "options" else stripped(value)
            draft.edit(partial(_replaced, old=question, changes={name: value}))

        value = "\n".join(question.options) if name == "options" else getattr(question, name)
        draft.bind(widget, label, f"{name}-{place}", value, save, **options)

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        hints = {"icon": icon, "placeholder": "Write the question", "label_visibility": "collapsed"}
        field(st.text_input, f"Question {question.name}", "text", **hints)
        with st.popover(kind, key=f"settings-{place}", width=200), st.container(width=340):
            _settings(question, field)
        first = question == draft.design.asked(question.stage)[0]
        for words, symbol, change in [
            ("Move up", "arrow_upward", _raised),
            ("Remove", "delete", _without),
        ]:
            if st.button(
                f":material/{symbol}:",
                key=f"{symbol}-{question.name}",
                help=words,
                type="tertiary",
                disabled=first and change is _raised,
            ):
                draft.edit(partial(change, name=question.name))
                st.rerun()


def _settings(question: Question, field: Callable[..., None]) -> None:
    field(st.text_input, "Name in the export", "name")
    if question.kind in ("rating", "attention"):
        field(st.number_input, "Points", "points", min_value=2, max_value=11)
        field(st.text_input, "Lowest means", "low")
        field(st.text_input, "Highest means", "high")
    if question.kind == "attention":
        field(st.number_input, "The right answer", "expected", min_value=1, max_value=11)
    if question.kind == "options":
        field(st.text_area, "Options, one a line", "options")
    field(st.checkbox, "Must be answered", "required")
    if question.stage == "case":
        field(st.checkbox, "Leave out when there is no explanation", "needs_plan")


def _lines(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))


def _replaced(design: Design, old: Question, changes: dict[str, Any]) -> Design:
    questions = [revised(x, **changes) if x.name == old.name else x for x in design.questions]
    return design.changed(questions=questions)


def _without(design: Design, name: str) -> Design:
    return design.changed(questions=[x for x in design.questions if x.name != name])


def _raised(design: Design, name: str) -> Design:
    questions = list(design.questions)
    for place, question in enumerate(design.questions):
        earlier = [n for n in range(place) if questions[n].stage == question.stage]
        if question.name == name and earlier:
            questions.insert(earlier[-1], questions.pop(place))
    return design.changed(questions=questions)

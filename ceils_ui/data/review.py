"""The first guesses and their questions. Whatever is ticked is already in the project."""

from functools import partial

import streamlit as st

from ceils_core.analysis.guesses.guess import Guess
from ceils_core.analysis.guesses.questions import Question
from ceils_core.analysis.guesses.setup import TITLES, lines
from ceils_core.analysis.guesses.survey import Survey
from ceils_core.fingerprint import fingerprint
from ceils_core.present import wording
from ceils_core.project.edits import guess_edits
from ceils_core.project.guess import survey_of
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import FROZEN
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound

LINES_IN_VIEW = 4
QUESTIONS_IN_VIEW = 8


def review_card(project: Project) -> None:
    with st.spinner("Looking at the columns…"):
        key = fingerprint(project.data_key, project.target, project.desired)
        found = state.remember("survey", key, lambda: survey_of(project))
    guesses = guess_edits.relevant(project, found)
    questions = guess_edits.open_questions(project, found)
    for guess in guesses:
        if guess.kind == "leak" and guess.name in project.features:
            st.warning(escape_markdown(f"{guess.name} is a feature, but it {guess.reason}."))
    with st.expander("First guesses", expanded=bool(project.unconfirmed)):
        guess_box, question_box = st.container(key="review").columns([3, 2], gap="large")
        with guess_box:
            st.markdown("**What the table suggests**")
            st.caption("Untick what is wrong. The Rules page has each rule and link on its own.")
            for kind in TITLES:
                _kind(project, kind, [guess for guess in guesses if guess.kind == kind])
        with question_box:
            _questions(project, questions)
        if all(rule.mode in FROZEN for rule in project.active_rules.values()):
            st.caption(":orange[:material/warning:] Nothing can change yet, so no one gets a plan.")
        if project.unconfirmed:
            _accept_button(found)


def _accept_button(found: Survey) -> None:
    if st.button("Accept and go to the graph", type="primary", icon=":material/check:"):
        state.update(guess_edits.accept(state.current(), found))
        st.switch_page("pages/graph.py")


def _kind(project: Project, kind: str, guesses: list[Guess]) -> None:
    if not guesses:
        return
    offered = [guess for guess in guesses if not guess_edits.holds(project, guess)]
    held = [guess for guess in guesses if guess not in offered]
    title = TITLES[kind] + f", for up to {project.horizon} months" * (kind == "clock")
    with st.container(gap=None):
        bound(
            st.checkbox,
            f"**{title}**",
            key=f"guess {kind}",
            value=bool(held),
            save=partial(_save_kind, guesses),
        )
        with st.container(key=f"reasons-{kind}", gap=None):
            _lines(held or offered, kind)
            if held and offered:
                _lines(offered, f"offered {kind}", "Not in use: ")
                st.button(
                    "Use these too",
                    key=f"adopt {kind}",
                    type="tertiary",
                    icon=":material/add:",
                    on_click=_save_kind,
                    args=(offered, True),
                )


def _lines(guesses: list[Guess], key: str, prefix: str = "") -> None:
    texts = [
        f"{prefix}{', '.join(map(escape_markdown, names))} :gray[· {escape_markdown(reason)}]"
        for names, reason in lines(guesses)
    ]
    shown = len(texts) if len(texts) <= LINES_IN_VIEW + 1 else LINES_IN_VIEW
    st.markdown("  \n".join(texts[:shown]))
    if rest := texts[shown:]:
        with st.expander(f"{len(rest)} more", key=f"more {key}", type="compact"):
            st.markdown("  \n".join(rest))


def _save_kind(guesses: list[Guess], is_taken: bool) -> None:
    edit = guess_edits.adopt if is_taken else guess_edits.withdraw
    state.update(edit(state.current(), guesses))


def _questions(project: Project, questions: list[Question]) -> None:
    if not questions:
        return
    st.markdown("**Which of these can a person do?**")
    st.caption(
        "This is the way that plans would push, strongest first. Tick what is sensible advice. "
        "No plan acts on the rest."
    )
    for question in questions[:QUESTIONS_IN_VIEW]:
        _question(project, question)
    if rest := questions[QUESTIONS_IN_VIEW:]:
        with st.expander(f"{len(rest)} weaker", key="weaker questions", type="compact"):
            for question in rest:
                _question(project, question)


def _question(project: Project, question: Question) -> None:
    names = wording.join([f"**{escape_markdown(name)}**" for name in question.rules])
    bound(
        st.checkbox,
        f"{question.verb.capitalize()} {names} {escape_markdown(question.how)}",
        key=f"allow {next(iter(question.rules))}",
        value=guess_edits.is_allowed(project, question),
        wrap=True,
        save=lambda allowed: state.update(guess_edits.answer(state.current(), question, allowed)),
    )

"""One page of a study. Nothing here may put a condition or a row's id in the browser.

Writes happen in the script's flow, not in callbacks, where a database fault couldn't be caught.
"""

import re
from html import escape

import pandas as pd
import streamlit as st

from ceils_core.models.fit import Fit
from ceils_core.present.cards import decision_card, plan_card
from ceils_core.present.plan import Plan
from ceils_core.project.presentation import context_of
from ceils_core.project.project import Project
from ceils_core.sharing.difficulty import Ease, tightened
from ceils_core.study.cases import FrozenPlan, find_plans
from ceils_core.study.design import SIDES, Question
from ceils_core.study.participant_session import LONGEST_ANSWER, PageState, ParticipantSession
from ceils_ui.share.difficulty_marks import difficulty_controls
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.study.project_cache import load_project
from ceils_ui.study.widgets import prose

TITLES = {
    "instructions": "How it works",
    "before": "Before you start",
    "case": "Case {position} of {cases}",
    "after": "Looking back",
    "comparison": "Two plans, {position} of {cases}",
}


def show_page(session: ParticipantSession) -> None:
    page, number, design = session.page, session.participant.page, session.study.design
    state, key = session.show(), f"{session.participant.token[:8]}-{number}"
    scroll_to_top(key)
    st.progress(number / len(session.pages), f"Page {number + 1} of {len(session.pages)}")
    with st.container(key=f"page-{key}"):
        title = TITLES[page.stage].format(position=page.position, cases=len(design.rows))
        st.title(title, anchor=False)
        if page.stage == "instructions":
            prose(design.instructions)
        if page.trial:
            _show_case(session, state, key)
        given = _ask_all(session, state, key)
        last = number + 1 == len(session.pages)
        notice = st.empty()
        pressed = st.button(
            "Finish" if last else "Next", key=f"next-{key}", type="primary", width="stretch"
        )
    if given != state.answers:
        session.answer(given)
    if pressed and (missing := session.unanswered(given)):
        lines = "".join(f"\n- {escape_markdown(question.text)}" for question in missing)
        notice.warning(f"Still to answer:\n{lines}")
    elif pressed:
        session.confirm(given)
        st.rerun()


def scroll_to_top(page: str) -> None:
    """Streamlit keeps its scroll position. The script runs again whenever its text changes."""
    script = f"/* {page} */ document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0);"
    with st.container(key="study-script"):
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _show_case(session: ParticipantSession, state: PageState, key: str) -> None:
    page, (project, fit) = session.page, load_project(session.database, session.study)
    assert page.trial
    row = project.data.iloc[[session.study.cases[page.trial.case].row]]
    st.html(decision_card(context_of(project, fit), row))
    if page.stage == "comparison":
        for column, side, plan in zip(st.columns(2), SIDES, state.plans, strict=True):
            column.html(_card(project, fit, row, plan, side))
        return
    adjustable = page.trial.condition.endswith("adjustable")
    if adjustable:
        state = _adjusted(session, state, row, key)
        with st.container(border=True):
            st.markdown("**How hard would each change be for you?** The plan below adapts.")
            difficulty_controls(
                project, fit, state.marks, _pending_marks(key).__setitem__, f"ease-{key}"
            )
    if state.plans:
        st.html(_card(project, fit, row, state.plans[0], "A plan"))
    elif adjustable:
        st.info("No plan was found within these limits. Try making something easier.")


def _pending_marks(key: str) -> dict[str, Ease]:
    changes: dict[str, Ease] = st.session_state.setdefault(f"changed marks {key}", {})
    return changes


def _adjusted(
    session: ParticipantSession, state: PageState, row: pd.DataFrame, key: str
) -> PageState:
    marks: dict[str, Ease] = {
        name: mark for name, mark in (state.marks | _pending_marks(key)).items() if mark != "easy"
    }
    if marks != state.marks:
        plans = session.stored_plans
        if marks:
            project, fit = load_project(session.database, session.study)
            (found,) = find_plans(tightened(project, fit, row, marks), fit, row, plans[0].kind)
            plans = (found,) if found else ()
        session.adjust(marks, plans)
        state = PageState(state.answers, marks, plans)
    _pending_marks(key).clear()
    return state


def _card(project: Project, fit: Fit, row: pd.DataFrame, plan: FrozenPlan, title: str) -> str:
    read = Plan.of_result if plan.kind == "causal" else Plan.of_counterfactual
    context = context_of(project, fit)
    return plan_card(context, read(context, row, plan.result(fit, row)), title)


def _ask_all(session: ParticipantSession, state: PageState, key: str) -> dict[str, str]:
    given = {}
    for number, question in enumerate(session.page.questions):
        with st.container(key=f"question-{key}-{number}", gap="xxsmall"):
            answer = _ask(question, state.answers.get(question.name), f"answer-{key}-{number}")
        if answer or question.name in state.answers:
            given[question.name] = answer or ""
    return given


def _label(text: str) -> str:
    """Screen readers are given a label's source, so harmless punctuation goes unescaped."""
    return re.sub(r"\\([.,;?'()])", r"\1", escape_markdown(text))


def _ask(question: Question, kept: str | None, key: str) -> str | None:
    label = _label(question.text + " (optional)" * (not question.required))
    options = question.allowed
    if question.kind == "text":
        return st.text_area(label, kept or "", max_chars=LONGEST_ANSWER, key=key)
    if question.kind == "options":
        index = options.index(kept) if kept else None
        return st.radio(label, options, index, escape_markdown, key=key)
    answer = st.segmented_control(
        label, options, default=kept, required=question.required, key=key, width="stretch"
    )
    if question.kind != "choice":
        ends = "".join(f"<span>{escape(end)}</span>" for end in (question.low, question.high))
        st.html(f'<div class="scale-ends">{ends}</div>')
    return answer

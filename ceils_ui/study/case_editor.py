"""Choosing a draft's conditions and cases."""

import statistics
from collections import Counter

import streamlit as st

from ceils_core.models.fit import Fit
from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_core.project.storage.snapshot import to_snapshot
from ceils_core.project.storage.workspace import same_choices
from ceils_core.study import studies
from ceils_core.study.cases import Case, denied_rows, find_cases
from ceils_core.study.codebook import CONDITIONS
from ceils_core.study.design import Design
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.study.draft import Draft
from ceils_ui.study.project_cache import load_project
from ceils_ui.study.widgets import text_table

SEARCHED = 100
DESIGNS = {True: "Within participants", False: "Between participants"}


def edit_cases(draft: Draft) -> None:
    project, fit = load_project(draft.database, draft.study)
    left, right = st.columns([3, 2], gap="large")
    with left:
        draft.field(
            st.pills,
            "Conditions",
            "conditions",
            options=list(CONDITIONS),
            format_func=CONDITIONS.__getitem__,
            selection_mode="multi",
            wrap=True,
            help="A **causal plan** says what to do and what follows. A **non-causal plan** is an "
            "ordinary counterfactual. In an **adjustable** condition, participants mark features "
            "easy, hard or impossible, and the plan follows. Participants never see these names.",
        )
    with right:
        draft.field(
            st.radio,
            "Design",
            "within",
            options=list(DESIGNS),
            format_func=DESIGNS.__getitem__,
            captions=["Everyone meets every condition.", "Everyone meets one condition."],
        )
    _pick_rows(draft, project, fit)
    _show_plans(draft.design, draft.cases)
    _offer_open_project(draft, project)


def candidates(project: Project, fit: Fit, key: str) -> list[Case]:
    """The first denied rows, with whatever plans they have."""
    most = _rows_searched(key)

    def search() -> list[Case]:
        with st.spinner("Finding plans…"):
            return find_cases(project, fit, denied_rows(project, fit)[:most].tolist())

    return state.remember("study candidates", (key, most), search)


def first_rows(design: Design, cases: list[Case]) -> list[int]:
    """Two for each condition: varied, of middling cost, and with plans that differ if any do."""
    costs = {x.row: max(plan.cost for plan in x.plans.values()) for x in cases if x.plans}
    middle = statistics.median_low(costs.values() or [0])
    suited = [case for case in cases if case.plans and case.suits(design)]
    suited.sort(key=lambda case: (not case.plans_differ, abs(costs[case.row] - middle)))
    seen, turns = Counter[tuple[bool, ...]](), {}
    for case in suited:  # So that no condition comes to stand for one kind of advice.
        acts_on = tuple(x != 0 for x in next(iter(case.plans.values())).actions)
        turns[case.row], seen[acts_on] = seen[acts_on], seen[acts_on] + 1
    suited.sort(key=lambda case: (not case.plans_differ, turns[case.row]))
    count = len(design.conditions) or 1
    return sorted(case.row for case in suited[: 2 * count if len(suited) >= 2 * count else count])


def _rows_searched(key: str) -> int:
    return int(st.session_state.get(f"searched {key}", SEARCHED))


def _show_plans(design: Design, cases: list[Case]) -> None:
    lines = []
    for case in cases:
        found = [case.plans.get(kind) for kind in design.plans_needed]
        lines.append([case.label, *(plan.text if plan else "None found" for plan in found)])
    if lines and design.plans_needed:
        text_table(["Case", *(CONDITIONS[kind] for kind in design.plans_needed)], lines)
    warn_of_identical_plans(design, cases)


def warn_of_identical_plans(design: Design, cases: list[Case]) -> None:
    alike = [case.label for case in cases if len(case.plans) > 1 and not case.plans_differ]
    if alike and len(design.plans_needed) > 1:
        st.warning(
            f"Both kinds of plan end at the same values for {escape_markdown(wording.join(alike))}"
            ", so there is little to compare. They differ where an action moves other features.",
            icon=":material/compare_arrows:",
        )


def _pick_rows(draft: Draft, project: Project, fit: Fit) -> None:
    key = draft.study.project_key
    most, searched = _rows_searched(key), candidates(project, fit, key)
    offered = [case for case in searched if case.suits(draft.design)]
    labels = {case.row: case.label for case in [*offered, *draft.cases]}
    repeated = len(set(labels.values())) < len(labels)
    draft.field(
        st.multiselect,
        "Cases",
        "rows",
        options=sorted(labels),
        format_func=lambda row: labels[row] + f" (row {row})" * repeated,
        select_all=False,
        wrap=True,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"{len(offered):,} of the first {wording.count(len(searched), 'denied row')} have "
            "every plan that this study shows. Participants never see a row's id.",
            width="content",
        )
        if len(searched) == most and st.button("Search more rows", type="tertiary"):
            st.session_state[f"searched {key}"] = 4 * most
            st.rerun()


def _offer_open_project(draft: Draft, snapshot: Project) -> None:
    ours = st.session_state.get("project")
    st.caption(f"The draft has its own copy of the project {escape_markdown(snapshot.name)}.")
    if not ours or same_choices(ours, snapshot):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.warning(f"The open project, {escape_markdown(ours.name)}, differs from that copy.")
        pressed = st.button("Use the open project")
    if pressed:
        fitted = state.require_denied(state.require_rules())
        project, fit, rows = fitted.project, fitted.fit, list(draft.design.rows)
        if project.table.key != snapshot.table.key or len(project.data) != len(snapshot.data):
            rows = first_rows(draft.design, candidates(project, fit, fitted.key))
        studies.replace_project(draft.database, draft.study, to_snapshot(project, fit), rows)
        st.rerun()

"""The settings for experts: how long a plan may take, what it costs, and how far it must go."""

import streamlit as st

from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.clocks import LONGEST_HORIZON
from ceils_ui.shell import state
from ceils_ui.shell.widgets import bound, optional_number

WIDTH = 300


def plan_settings(project: Project) -> None:
    if not any(rule.pace for rule in project.active_rules.values()):
        st.caption("Plans take no time until a feature has a pace or is a clock.")
    for settings in (_time, _cost):
        with st.container(horizontal=True):
            settings(project)


def _time(project: Project) -> None:
    bound(
        optional_number,
        "Most months a plan may take",
        key="horizon",
        value=float(project.horizon),
        save=lambda months: state.change(
            horizon=Project.horizon if months is None else int(months)
        ),
        min_value=0.0,
        max_value=float(LONGEST_HORIZON),
        step=6.0,
        help="The horizon. A row that needs longer gets no plan.",
        width=WIDTH,
    )
    bound(
        optional_number,
        "Cost of a year",
        key="year cost",
        value=round(12.0 * project.month_cost, 8),
        save=lambda cost: state.change(
            month_cost=Project.month_cost if cost is None else cost / 12
        ),
        min_value=0.0,
        step=0.5,
        help="Each month adds a twelfth of this to the cost. Raise it for shorter plans.",
        width=WIDTH,
    )


def _cost(project: Project) -> None:
    bound(
        st.selectbox,
        "Cost of a plan",
        list(wording.COST_NAMES),
        key="cost",
        value=project.cost,
        save=lambda cost: state.change(cost=cost),
        format_func=wording.COST_NAMES.get,
        help="What cheapest means. With percentiles, a few wild values make no feature look free.",
        width=WIDTH,
    )
    bound(
        optional_number,
        "Safety margin",
        key="margin",
        value=project.margin,
        save=lambda margin: state.change(margin=margin or 0.0),
        min_value=0.0,
        step=0.05,
        help="How far past the goal a plan must take the score. For a chance, 0.05 is 5 points.",
        width=WIDTH,
    )
    bound(
        st.selectbox,
        "Most features to act on",
        range(max(len(project.features), (project.max_actions or 0) + 1)),
        key="max_actions",
        value=project.max_actions or 0,
        save=lambda most: state.change(max_actions=most or None),
        format_func=lambda most: str(most or "Any number"),
        width=WIDTH,
    )

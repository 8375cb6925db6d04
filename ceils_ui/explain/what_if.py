"""Controls for trying actions of one's own."""

import math
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core import InputError
from ceils_core.present import wording
from ceils_core.present.plan import Change, Plan
from ceils_core.recourse.constraints.rules import FROZEN, Limit
from ceils_core.table.steps import STEP_DUST
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

NO_ACTION = -1


def what_if_controls(fitted: Fitted, row: pd.DataFrame, plan: Plan, key: str) -> Plan:
    """They start from the plan on screen, and afresh whenever `key` changes."""
    rules = fitted.project.active_rules
    limits = fitted.fit.limits(rules)
    st.caption("Choose what is done to each feature. What follows from it is worked out.")
    key = f"what if {key} {st.session_state.get('what if resets', 0)}"
    actions = {}
    for change, limit in zip(plan.changes, limits, strict=True):
        if limit.mode not in FROZEN and not pd.isna(change.before):
            control = _level_choice if change.feature.kind == "unordered" else _shift_slider
            actions[change.feature.name] = control(change, limit, f"{key} {change.feature.name}")
    if not actions:
        st.info("The rules allow no action on any feature.")
    st.button("Back to the plan", icon=":material/restart_alt:", on_click=_reset)
    chosen = pd.DataFrame(actions, index=[0]).set_axis(row.index)
    try:
        return Plan.of_actions(fitted.context, row, chosen)
    except InputError as error:
        st.error(escape_markdown(error), icon=":material/block:")
        return Plan.of_actions(fitted.context, row, row[[]])


def _reset() -> None:
    st.session_state["what if resets"] = st.session_state.get("what if resets", 0) + 1


def _level_choice(change: Change, limit: Limit, key: str) -> pd.Series:
    feature, own = change.feature, change.feature.levels.index(change.before)
    planned = NO_ACTION if change.action is None else feature.levels.index(change.action)
    codes = [
        code
        for code in range(len(feature.levels))
        if code == planned
        or (
            (limit.may_raise if code > own else limit.may_lower and code < own)
            and (limit.allowed is None or limit.allowed[code])
        )
    ]
    names = {NO_ACTION: f"No action (now {wording.label(change.before)})"}
    names |= {code: wording.label(feature.levels[code]) for code in codes}
    index = list(names).index(planned)
    code = st.selectbox(escape_markdown(feature.name), names, index, names.__getitem__, key=key)
    return pd.Series([np.nan if code == NO_ACTION else feature.levels[code]], dtype=object)


def _shift_slider(change: Change, limit: Limit, key: str) -> pd.Series:
    feature, planned = change.feature, float(change.action or 0)
    own: Any = feature.levels.index(change.before) if feature.is_category else float(change.before)
    down, up = (
        math.floor(max(room, 0) / feature.step + STEP_DUST) * feature.step
        for room in ((own - limit.low) * limit.may_lower, (limit.high - own) * limit.may_raise)
    )
    low, high = min(0.0 - down, planned), max(up, planned)
    label = escape_markdown(f"{feature.name} (now {wording.cell(feature, change.before)})")
    if low == high:
        st.caption(f"{label} has no room to move.")
        return pd.Series([0.0])
    shown = f"%+.{feature.decimals}f"
    shift = st.slider(label, low, high, planned, feature.step, format=shown, key=key)
    return pd.Series([round(shift, feature.decimals)])

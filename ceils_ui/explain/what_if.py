"""Controls for trying actions of one's own."""

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core import InputError
from ceils_core.present import wording
from ceils_core.present.plan import Change, Plan
from ceils_core.recourse.constraints.constraint_set import read_rules
from ceils_core.recourse.constraints.room import Room
from ceils_core.table.encoding import encode
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

NO_ACTION = -1


def what_if_controls(fitted: Fitted, row: pd.DataFrame, plan: Plan, key: str) -> Plan:
    """They start from the plan on screen, and afresh whenever `key` changes."""
    values = encode(fitted.fit.causal.features, row)
    room = read_rules(fitted.explainer.rules, fitted.fit).room(values)
    st.caption("Choose what is done to each feature. What follows from it is worked out.")
    key = f"what if {key} {st.session_state.get('what if resets', 0)}"
    actions = {}
    for j, change in enumerate(plan.changes):
        if room.actionable[j] and not room.blank[0, j]:
            control = _level_choice if change.feature.kind == "unordered" else _shift_slider
            actions[change.feature.name] = control(change, room, j, f"{key} {change.feature.name}")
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


def _level_choice(change: Change, room: Room, j: int, key: str) -> pd.Series:
    feature, own = change.feature, room.factual[0, j]
    planned = NO_ACTION if change.action is None else feature.levels.index(change.action)
    allowed = enumerate(room.may_set(j)[0])
    codes = [code for code, may in allowed if code == planned or (may and code != own)]
    names = {NO_ACTION: f"No action (now {wording.label(change.before)})"}
    names |= {code: wording.label(feature.levels[code]) for code in codes}
    index = list(names).index(planned)
    code = st.selectbox(escape_markdown(feature.name), names, index, names.__getitem__, key=key)
    return pd.Series([np.nan if code == NO_ACTION else feature.levels[code]], dtype=object)


def _shift_slider(change: Change, room: Room, j: int, key: str) -> pd.Series:
    feature, planned = change.feature, float(change.action or 0)
    down, up = (float(shifts[0]) for shifts in room.shifts(j))
    low = min(down if room.may_lower[j] else 0.0, planned) + 0.0  # Never -0.
    high = max(up if room.may_raise[j] else 0.0, planned)
    label = escape_markdown(f"{feature.name} (now {wording.cell(feature, change.before)})")
    if low == high:
        st.caption(f"{label} has no room to move.")
        return pd.Series([0.0])
    shown = f"%+.{feature.decimals}f"
    shift = st.slider(label, low, high, planned, feature.step, format=shown, key=key)
    return pd.Series([round(shift, feature.decimals)])

"""Choosing many rows, and showing what their plans have in common."""

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core import Result
from ceils_core.analysis.usage import feature_usage, is_change
from ceils_core.present import wording
from ceils_core.present.figures.cohort import cost_chart, distribution_chart, usage_chart
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.types import Mask
from ceils_ui.shell.exports import literal
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted
from ceils_ui.shell.widgets import show_chart

CHARTS_A_ROW = 3
FEW_VALUES = 10


def filter_rows(data: pd.DataFrame, names: list[str]) -> tuple[Mask, list[str]]:
    """A control for each named column, the rows that pass them all, and those tests as Python."""
    kept, code = np.ones(len(data), dtype=bool), list[str]()
    if not names:
        return kept, code
    with st.container(horizontal=True, border=True, gap="large"):
        for name in names:
            cells, label, key = data[name], escape_markdown(name), f"filter on {name}"
            distinct = cells.nunique()
            if is_numeric(cells) and distinct > FEW_VALUES:
                ends = cells.min().item(), cells.max().item()
                low, high = st.slider(
                    label, *ends, ends, key=key, width=280, persist_state="session"
                )
                kept &= ((low, high) == ends) | cells.between(low, high).to_numpy()
                code += [f"rows[{name!r}].between({low!r}, {high!r})"] * ((low, high) != ends)
            elif distinct <= MAX_LEVELS:
                levels = st.multiselect(
                    label,
                    sorted_levels(cells),
                    format_func=wording.label,
                    placeholder="Any",
                    key=key,
                    width=280,
                    persist_state="session",
                )
                kept &= (not levels) | cells.isin(levels).to_numpy()
                code += [f"rows[{name!r}].isin({literal(levels)})"] * bool(levels)
            elif text := st.text_input(
                f"{label} contains", key=key, width=280, persist_state="session"
            ):
                texts = cells.astype("string")
                kept &= texts.str.contains(text, case=False, regex=False, na=False).to_numpy(bool)
                test = f"contains({text!r}, case=False, regex=False, na=False)"
                code.append(f"rows[{name!r}].astype('string').str.{test}")
    return kept, [f"rows = rows[{test}]" for test in code]


def show_cohort(fitted: Fitted, result: Result) -> None:
    found = (result.status == "found").to_numpy()
    costs = result.cost[found].to_numpy()
    boxes = st.columns(4)
    boxes[0].metric("Denied rows explained", f"{len(found):,}", border=True)
    boxes[1].metric("With a plan", f"{found.sum():,}", border=True)
    boxes[2].metric("Share with no plan", wording.share(1 - found.mean()), border=True)
    if not found.any():
        st.warning("No plan was found for any of these rows. Loosen a rule or widen a range.")
        st.page_link("pages/rules.py", label="Go to Rules", icon=":material/arrow_forward:")
        return
    cost_name = wording.COST_NAMES[fitted.project.cost]
    boxes[3].metric("Median cost", f"{np.median(costs):,.3g}", border=True, help=cost_name)

    usage = feature_usage(result)
    usage_box, cost_box = st.columns(2, gap="large")
    with usage_box:
        st.subheader("How often each feature is used", anchor=False)
        show_chart(usage_chart(usage), "Share of plans that move each feature")
    with cost_box:
        st.subheader("What the plans cost", anchor=False)
        show_chart(cost_chart(costs), "Distribution of the plans' costs")
    _distributions(fitted, result, usage)


def _distributions(fitted: Fitted, result: Result, usage: pd.DataFrame) -> None:
    st.subheader("Action distributions", anchor=False)
    moved = usage.any(axis=1)
    still = [escape_markdown(name) for name in usage.index[~moved]]
    note = f" Left alone by every plan: {wording.join(still)}." if still else ""
    st.caption(f"How far each feature moves, among the plans that move it.{note}")
    acts, follows = is_change(result.action), is_change(result.knock_on)
    features = [feature for feature in fitted.fit.causal.features if moved[feature.name]]
    features.sort(key=lambda feature: -usage.at[feature.name, "action"])
    for start in range(0, len(features), CHARTS_A_ROW):
        for box, feature in zip(st.columns(CHARTS_A_ROW), features[start:], strict=False):
            name, acted = feature.name, usage.at[feature.name, "action"]
            caption = f"Acted on in {wording.share(acted)} of plans" if acted else "Never acted on"
            with box.card(
                escape_markdown(wording.titled(name, fitted.project.units.get(name))),
                caption=caption,
                border=True,
            ):
                actions, knock_ons = (
                    result.action[name][acts[name]],
                    result.knock_on[name][follows[name]],
                )
                show_chart(distribution_chart(feature, actions, knock_ons), f"Changes to {name}")

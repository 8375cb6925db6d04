import numpy as np
import streamlit as st

from ceils_core import Result
from ceils_core.fingerprint import fingerprint
from ceils_core.table.write import to_csv
from ceils_ui import state, wording
from ceils_ui.cohort_view import filter_rows, show_cohort
from ceils_ui.widgets import heading

QUICK_LOOK = 1000

heading("Cohort", "Explain many denied rows at once, and see what is asked of them.")
fitted = state.require_denied()
project, data = fitted.project, fitted.project.data

bar = st.container(horizontal=True, vertical_alignment="center")
filters = bar.multiselect(
    "Filter by",
    data.columns,
    key="filters",
    placeholder="Filter by any column",
    label_visibility="collapsed",
    select_all=False,
    persist_state="session",
)
positions = np.flatnonzero(fitted.denied & filter_rows(data, filters))
if not len(positions):
    st.info("No denied row passes these filters.")
    st.stop()
if len(positions) > QUICK_LOOK:
    sizes = {"some": f"{QUICK_LOOK:,} at random", "all": f"All {len(positions):,} denied rows"}
    size = bar.segmented_control(
        "How many",
        list(sizes),
        default="some",
        required=True,
        format_func=sizes.__getitem__,
        key="cohort size",
        label_visibility="collapsed",
        persist_state="session",
    )
    if size == "some":
        positions = np.sort(np.random.default_rng(project.seed).permutation(positions)[:QUICK_LOOK])
rows = data.iloc[positions]


def explain_rows() -> Result:
    with state.progress_bar(f"Explaining {wording.count(len(rows), 'row')}") as report:
        return project.explain(fitted.fit, rows, progress=report)


result = state.remember("cohort", fingerprint(project.plan_key, positions), explain_rows)
bar.download_button(
    f"Download {wording.count(len(rows), 'row')} as CSV",
    # The byte-order mark tells Excel that the text is UTF-8.
    lambda: to_csv(result.to_frame().set_axis(project.row_labels(rows))).encode("utf-8-sig"),
    file_name="plans.csv",
    mime="text/csv",
    icon=":material/download:",
    on_click="ignore",
)
show_cohort(fitted, result)
if unscored := int(np.isnan(fitted.scores).sum()):
    st.caption(f"Not included: {wording.count(unscored, 'row')} that blanks leave without a score.")

import numpy as np
import streamlit as st

from ceils_core import AtLeast, AtMost
from ceils_ui import state, wording
from ceils_ui.charts.model import score_chart
from ceils_ui.charts.style import show_chart
from ceils_ui.column_editor import bound_editor
from ceils_ui.model_view import show_mechanisms, show_quality
from ceils_ui.widgets import bound, heading, next_step

heading("Model", "Check the model that says no, and the equations that carry an action's effects.")
project = state.require_features()
is_number = isinstance(project.desired, AtLeast | AtMost)
names = {"neural": "Network", "logistic": "Linear" if is_number else "Logistic", "trees": "Trees"}

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("The decision model", anchor=False)
    bound(
        st.segmented_control,
        "Kind of model",
        list(names),
        key="model",
        value=project.model,
        save=lambda kind: state.change(model=kind),
        format_func=names.get,
        required=True,
        label_visibility="collapsed",
    )
    with st.popover("Seed", icon=":material/casino:"):
        bound(
            st.number_input,
            "Seed for the held-out rows, the training and the search",
            key="seed",
            value=project.seed,
            save=lambda seed: state.change(seed=seed),
            min_value=0,
            max_value=2**31,
        )

fitted = state.require_fit()
show_quality(fitted)

threshold_box, chart_box = st.columns([1, 2], gap="large", vertical_alignment="center")
with threshold_box:
    if is_number:
        way = "at least" if isinstance(project.desired, AtLeast) else "at most"
        bound_editor(f"Threshold: a yes needs a prediction of {way}", project.desired)
    else:
        bound(
            st.slider,
            "Threshold: a yes needs a chance of over",
            key="threshold",
            value=round(project.threshold * 100),
            save=lambda percent: state.change(threshold=percent / 100),
            min_value=1,
            max_value=99,
            format="%d%%",
        )
    denied, scored = int(fitted.denied.sum()), int(np.isfinite(fitted.scores).sum())
    st.markdown(f"It denies **{denied:,}** of {scored:,} rows ({wording.share(denied / scored)}).")
with chart_box:
    show_chart(score_chart(fitted.scores, fitted.fit.goal, project.target), "Scores of all rows")

st.subheader("The equations", anchor=False, help="The paper calls them structural equations.")
if fitted.fit.causal.mechanisms:
    show_mechanisms(fitted)
else:
    st.info("No feature has a cause in the graph, so actions have no knock-on effects.")
    st.page_link("pages/graph.py", label="Go to Graph", icon=":material/arrow_forward:")
next_step("explain", "Next: explain a row")

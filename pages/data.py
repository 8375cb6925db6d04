from dataclasses import replace

import streamlit as st

from ceils_ui import state, wording
from ceils_ui.column_editor import kinds_editor, outcome_editor
from ceils_ui.widgets import bound, heading, next_step

PREVIEW_ROWS = 200

heading("Data", "Say what the model decides, and which columns it may look at.")
project = state.require_project()
data = project.data


def save_label_column(name: str | None) -> None:
    changed = replace(state.current(), label_column=name)
    state.update(changed.with_features(changed.features))


size = f"{wording.count(len(data), 'row')} and {wording.count(data.shape[1], 'column')}"
with st.card(wording.markdown(project.name), caption=size, border=True, height="content"):
    st.dataframe(data.head(PREVIEW_ROWS), height=212, placeholder="", alt="The table's first rows")

with st.card("What counts as a yes?", border=True, height="content"):
    outcome_editor(project)

with st.card("Features", border=True, height="content"):
    others = [name for name in data if name != project.target]
    features_box, label_box = st.columns([3, 1])
    with features_box:
        bound(
            st.multiselect,
            "Columns that the model sees",
            [name for name in others if name != project.label_column],
            key="features",
            value=list(project.features),
            save=lambda names: state.update(state.current().with_features(names)),
            wrap=True,
            help="Leave out anything that is only known after the decision.",
        )
    with label_box:
        bound(
            st.selectbox,
            "Id column",
            others,
            key="label column",
            value=project.label_column,
            save=save_label_column,
            index=None,
            placeholder="None: use row numbers",
            help="It names rows in the picker and in downloads. It is never a feature.",
        )
    if project.features:
        kinds_editor(project)
    if incomplete := int(data[[*project.features, project.target]].isna().any(axis=1).sum()):
        st.info(
            f"The fit leaves out {wording.count(incomplete, 'row')} with blanks in these columns."
        )

next_step("graph", "Next: the graph")

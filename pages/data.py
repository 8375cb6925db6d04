from dataclasses import replace

import streamlit as st

from ceils_core.models.recipe import MAX_FEATURES
from ceils_ui.data.blanks import blanks_editor
from ceils_ui.data.checks import checks_card
from ceils_ui.data.column_card import column_card
from ceils_ui.data.kinds import kinds_editor
from ceils_ui.data.outcome import outcome_editor, outcome_reasons
from ceils_ui.data.review import review_card
from ceils_ui.data.table_card import applicants_card, table_card
from ceils_ui.shell import state
from ceils_ui.shell.access import settings
from ceils_ui.shell.widgets import bound, heading, next_step

heading("Data", "Say what the model decides, and which columns it may look at.")
project = state.require_project()
data = project.data


def save_label_column(name: str | None) -> None:
    changed = replace(state.current(), label_column=name)
    state.update(changed.with_features(changed.features))


with st.card("What counts as a yes?", border=True, height="content"):
    outcome_editor(project)
    outcome_reasons(project)

with st.container():  # Always there, so that the cards below keep their places.
    checks_card(project)
with st.container():
    review_card(project)
table_card(project)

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
            max_selections=max(MAX_FEATURES, len(project.features)),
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
    blanks_editor(project)

column_card(project)
if not settings.is_demo():
    applicants_card(project)
next_step("graph", "Next: the graph")

from functools import partial

import streamlit as st

from ceils_core import InputError, read_graph
from ceils_ui import state, wording
from ceils_ui.graph_picture import show_graph
from ceils_ui.widgets import bound, heading, next_step, show_refusal, table_header

WIDTHS = [1.0, 2.2]

heading("Graph", "Say what causes what. When a plan changes a cause, its effects change too.")
project = state.require_features()
graph = project.graph


def save_causes(effect: str, causes: list[str]) -> None:
    state.update(state.current().with_causes(effect, causes))


def import_graph() -> None:
    if upload := st.session_state["graph file"]:
        try:
            state.update(state.current().with_graph(read_graph(upload)))
        except InputError as error:
            st.session_state.refusal = ("graph file", str(error))


table_box, picture_box = st.columns([2, 3], gap="large")
with table_box:
    table_header(WIDTHS, ("Feature", None), ("Is directly caused by", None))
    for name in project.features:
        name_box, causes_box = st.columns(WIDTHS, vertical_alignment="center")
        name_box.markdown(f"**{wording.markdown(name)}**")
        with causes_box:
            bound(
                st.multiselect,
                f"Causes of {wording.markdown(name)}",
                [other for other in project.features if other != name],
                key=f"causes {name}",
                value=list(graph.predecessors(name)),
                save=partial(save_causes, name),
                placeholder="No other feature",
                label_visibility="collapsed",
                select_all=False,
                wrap=True,
            )
        show_refusal(f"causes {name}")
    with st.expander("Import a graph", icon=":material/upload:"):
        st.file_uploader(
            "A DOT file or an edge list. It replaces the edges, and its nodes become the features.",
            key="graph file",
            on_change=import_graph,
        )
    show_refusal("graph file")
    next_step("rules", "Next: the rules")

with picture_box, st.container(border=True):
    show_graph(project)
    st.caption(
        "Solid arrows are causes. Dotted ones need no drawing: the model reads every feature to "
        f"predict {wording.markdown(project.target)}. Each box shows its rule."
    )

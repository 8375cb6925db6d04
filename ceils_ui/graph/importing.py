"""Taking in a graph from elsewhere, with a step for whatever the user must decide or know."""

from dataclasses import replace

import networkx as nx
import streamlit as st

from ceils_core import InputError
from ceils_core.fingerprint import fingerprint
from ceils_core.graph.matching import hidden_causes, likely_matches, rename, sure_matches
from ceils_core.graph.sketch import NO_HIDDEN_CAUSE, Sketch
from ceils_core.project.graph_edits import adopt_graph
from ceils_core.project.project import Project
from ceils_ui import state, wording
from ceils_ui.graph.editor import editor

MOST_NAMED = 20


def begin_import(source: str, sketch: Sketch, *, keep_positions: bool) -> None:
    """Takes the graph at once, unless there is something to ask."""
    project, work = state.current(), editor()
    columns = sure_matches(list(sketch.graph), list(project.data))
    work.importing = None
    if sketch.unclear or len(columns) < len(sketch.graph):
        work.importing = (source, sketch)
        return
    adopted = adopt_graph(project, rename(sketch.graph, columns))
    if keep_positions and not adopted.positions:
        adopted = replace(adopted, positions=project.positions)
    work.apply(lambda _: adopted)


def import_step(project: Project) -> None:
    work = editor()
    if not work.importing:
        return
    source, sketch = work.importing
    with st.card(f"Importing {wording.markdown(source)}", border=True, height="content"):
        if sketch.unclear:
            more = len(sketch.unclear) - MOST_NAMED
            named = "; ".join(sketch.unclear[:MOST_NAMED]) + f"; and {more} more" * (more > 0)
            _warn(
                f"These edges have no single direction, and will be left out: {named}. "
                f"{NO_HIDDEN_CAUSE} If one does cause the other, draw that edge afterwards."
            )
        columns = _choose_columns(project, sketch.graph)
        if hidden := hidden_causes(sketch.graph, columns, project.target):
            _warn(
                f"Leaving out {wording.join(hidden)} hides a common cause of two features. The "
                "method assumes that there is none, so knock-on effects may be wrong."
            )
        try:
            adopted = adopt_graph(project, rename(sketch.graph, columns))
        except InputError as error:
            adopted = project
            st.error(wording.markdown(error), icon=":material/block:")
        features = wording.count(len(adopted.features), "feature")
        edges = wording.count(adopted.graph.number_of_edges(), "edge")
        with st.container(horizontal=True):
            label = "Import" if adopted is project else f"Import {features} and {edges}"
            st.button(
                label,
                type="primary",
                disabled=adopted is project,
                on_click=_finish,
                args=(adopted,),
            )
            st.button("Cancel", on_click=_finish, args=(project,))


def _choose_columns(project: Project, graph: nx.DiGraph) -> dict[str, str]:
    columns = sure_matches(list(graph), list(project.data))
    unknown = [node for node in graph if node not in columns]
    if not unknown:
        return columns
    free = [name for name in project.data if name not in columns.values()]
    guesses = likely_matches(unknown, free)
    st.markdown(
        "These nodes match no column. Check the guesses, or clear a box to leave its node out; "
        "its causes then point straight at its effects."
    )
    with st.container(horizontal=True):
        for node in unknown:
            key = f"column for {fingerprint(node, unknown, free)}"
            st.session_state.setdefault(key, guesses.get(node))
            label = wording.markdown(node)
            if chosen := st.selectbox(
                label, free, None, placeholder="Leave out", key=key, width=200
            ):
                columns[node] = chosen
    return columns


def _warn(message: str) -> None:
    st.warning(wording.markdown(message), icon=":material/warning:")


def _finish(result: Project) -> None:
    editor().importing = None
    editor().apply(lambda _: result)
    st.session_state.pop("text draft", None)

"""The edges as a table with one row a node, and what to do about edges out of the outcome."""

from functools import partial

import networkx as nx
import streamlit as st

from ceils_core.present import wording
from ceils_core.project.edits import graph_edits as edits
from ceils_core.project.project import Project
from ceils_ui.graph.editor import editor
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound, table_header

WIDTHS = [1.0, 2.2]


def edge_table(project: Project) -> None:
    graph = project.graph
    table_header(WIDTHS, ("Feature", None), ("Is directly caused by", None))
    for name in graph:
        name_box, causes_box = st.columns(WIDTHS, vertical_alignment="center")
        name_box.markdown(escape_markdown(name))
        causes = [other for other in graph if graph.has_edge(other, name)]
        with causes_box:
            bound(
                st.multiselect,
                f"Causes of {escape_markdown(name)}",
                [
                    other
                    for other in graph
                    if other not in (name, project.target) or other in causes
                ],
                key=f"causes {name}",
                value=causes,
                save=partial(_save_causes, name),
                placeholder="Optional" if name == project.target else "No other feature",
                label_visibility="collapsed",
                select_all=False,
                wrap=True,
            )


def _save_causes(effect: str, causes: list[str]) -> None:
    editor().apply(lambda project: edits.set_causes(project, effect, causes))


def outcome_offer(project: Project) -> None:
    graph = project.graph
    later = [name for name in project.features if name in nx.descendants(graph, project.target)]
    if not later:
        return
    names, target = wording.join([*map(escape_markdown, later)]), escape_markdown(project.target)
    st.warning(
        f"In this graph the outcome, {target}, is a cause of {names}. What comes after the outcome "
        "can't be used to change it, so no plan is made until this is settled.",
        icon=":material/warning:",
    )
    with st.container(horizontal=True):
        st.button(
            f"Leave out {names}",
            type="primary",
            disabled=len(later) == len(project.features),
            on_click=editor().apply,
            args=(lambda now: now.with_features(set(now.features) - set(later)),),
        )
        st.button(
            f"Remove the edges out of {target}",
            on_click=editor().apply,
            args=(lambda now: edits.remove_edges(now, *graph.out_edges(now.target)),),
        )

"""What the data says about the graph, in plain words."""

import networkx as nx
import pandas as pd
import streamlit as st

from ceils_core.analysis.dependence import Association
from ceils_core.analysis.graph_check import ALPHA, Finding, GraphCheck, check_graph
from ceils_core.present import wording
from ceils_core.project.edits import graph_edits as edits
from ceils_core.project.project import Project
from ceils_ui.graph.editor import editor
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown

MOST_SHOWN = 6
LIMITS = (
    "A check can show that an edge may be missing, but never that the graph is right. It can't "
    "tell which way most edges point, nor an edge from a hidden common cause. It can miss causes "
    "that only act together, and in a small table be misled by them. Edges into the outcome are "
    "not tested."
)


def check_panel(project: Project) -> GraphCheck:
    graph, dependence = project.feature_graph, state.dependence(project)
    key = (project.feature_key, sorted(graph.edges))
    with st.spinner("Checking…"):
        check = state.remember("graph check", key, lambda: check_graph(graph, dependence))
    tested = f"{wording.count(check.tests, 'pair')} with no edge, on {dependence.rows:,} rows"
    if not check.tests:
        st.info(
            "Every pair of features has an edge, so the graph claims nothing that can be tested."
        )
    elif not check.findings:
        st.success(f"The data shows no missing edge. Tested: {tested}.", icon=":material/check:")
    else:
        several = "seem related. Start with the strongest: one missing edge can explain several."
        count = len(check.findings)
        st.caption(f"Of {tested}, {count:,} {several if count > 1 else 'seems related.'}")
    for finding in check.findings[:MOST_SHOWN]:
        _show_finding(finding, graph)
    if check.edges:
        st.markdown(
            "**Strength of each edge**",
            help="A partial correlation, from 0 to 1, given the effect's other causes.",
        )
        ranked = sorted(check.edges.items(), key=lambda item: -item[1].strength)
        rows = {escape_markdown(" → ".join(edge)): _strength(link) for edge, link in ranked}
        st.table(pd.Series(rows), border="horizontal", hide_header=True)
    st.caption(LIMITS)
    return check


def sentence(finding: Finding) -> str:
    pair = f"{finding.cause} and {finding.effect}"
    if not finding.known:
        return f"{pair} are related, but the graph says they are not; an edge may be missing."
    known = (
        f"{wording.join(list(finding.known))} {'is' if len(finding.known) == 1 else 'are'} known"
    )
    return f"{pair} are still related once {known}; an edge may be missing."


def _show_finding(finding: Finding, graph: nx.DiGraph) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"{escape_markdown(sentence(finding))} :gray[Strength {finding.strength:.2f}]")
        with st.container(horizontal=True, gap="xsmall"):
            for edge in (finding.cause, finding.effect), (finding.effect, finding.cause):
                if nx.has_path(graph, edge[1], edge[0]):
                    continue
                st.button(
                    escape_markdown(" → ".join(edge)),
                    icon=":material/add:",
                    key=f"add {edge!r}",
                    size="small",
                    on_click=editor().apply,
                    args=(lambda project, edge=edge: edits.add_edge(project, *edge),),
                )


def _strength(link: Association) -> str:
    if link.p_value > ALPHA:
        return f"{link.strength:.2f}, could be chance"
    word = "strong" if link.strength >= 0.5 else "moderate" if link.strength >= 0.2 else "weak"
    return f"{link.strength:.2f}, {word}"

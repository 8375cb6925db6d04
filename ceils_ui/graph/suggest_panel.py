"""Edges proposed from the data, and what the user knows that limits them."""

import itertools
from contextlib import suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from ceils_core import InputError
from ceils_core.analysis.discovery import Suggestion, out_of_order, still_open, suggest_edges
from ceils_core.graph.dag import Edge
from ceils_core.project.edits import graph_edits as edits
from ceils_core.project.project import Project
from ceils_ui.graph.editor import editor
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound

MOST_SHOWN = 30


def open_suggestions(project: Project) -> list[Suggestion] | None:
    """What is left of the last search, if there has been one on these features."""
    key, found = st.session_state.get("suggestions", (None, []))
    return (
        still_open(found, project.feature_graph, _banned(project))
        if key == project.feature_key
        else None
    )


def suggest_panel(project: Project) -> None:
    bar = st.container(horizontal=True)
    with st.expander("What you already know", expanded=open_suggestions(project) is None):
        _tiers(project)
        _forbidden(project)
    if bar.button("Suggest edges", icon=":material/auto_awesome:"):
        with st.spinner("Looking for edges…", show_time=True):
            found = suggest_edges(
                project.feature_graph, state.dependence(project), _banned(project)
            )
        st.session_state.suggestions = (project.feature_key, found)
        if found and not project.positions:
            editor().apply(lambda now: edits.tidy_up(now, [(s.cause, s.effect) for s in found]))
            st.rerun()

    suggestions = open_suggestions(project)
    if suggestions is None:
        st.caption(
            "Looks for links in the data that your graph lacks. They stay dashed until accepted."
        )
        return
    if not suggestions:
        st.info("The data suggests no further edge.")
        return
    if directed := [(edge.cause, edge.effect) for edge in suggestions if edge.directed]:
        bar.button(f"Accept {len(directed)} with a direction", on_click=_accept, args=directed)
    bar.button("Clear", type="tertiary", on_click=st.session_state.pop, args=("suggestions",))
    for suggestion in suggestions[:MOST_SHOWN]:
        _show(suggestion)
    st.caption(
        "Data finds links more reliably than directions. Accept only what makes sense to you."
    )


def _banned(project: Project) -> set[Edge]:
    return out_of_order(project.features, project.tiers) | project.forbidden


def _show(suggestion: Suggestion) -> None:
    edge = suggestion.cause, suggestion.effect
    names = escape_markdown((" → " if suggestion.directed else " and ").join(edge))
    note = f"strength {suggestion.strength:.2f}" + "; the data can't tell which way" * (
        not suggestion.directed
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"{names}  \n:small[:gray[{note}]]", width="stretch")
        if suggestion.directed:
            st.button(
                "Accept", key=f"accept {edge!r}", size="small", on_click=_accept, args=(edge,)
            )
        else:
            with st.popover("Accept", key=f"ways {edge!r}", size="small"):
                for way in edge, edge[::-1]:
                    label = escape_markdown(" → ".join(way))
                    st.button(label, key=f"accept {way!r}", on_click=_accept, args=(way,))
        st.button(
            "Dismiss",
            key=f"dismiss {edge!r}",
            size="small",
            on_click=editor().apply,
            args=(lambda project: edits.forbid(project, edge, (edge[1], edge[0])),),
        )


def _accept(*edges: Edge) -> None:
    def add_all(project: Project) -> Project:
        for edge in edges:
            # The data's directions can contradict each other; the stronger edge came first.
            with suppress(InputError):
                project = edits.add_edge(project, *edge)
        return project

    editor().apply(add_all)


def _tiers(project: Project) -> None:
    tiers = [[name for name in tier if name in project.features] for tier in project.tiers]
    tiers = [*filter(None, tiers), []]

    def save(number: int, names: list[str]) -> None:
        changed = [*tiers[:number], names, *tiers[number + 1 :]]
        state.change(tiers=tuple(tuple(tier) for tier in changed if tier))

    for number, tier in enumerate(tiers):
        elsewhere = {name for other in tiers if other is not tier for name in other}
        bound(
            st.multiselect,
            "What comes next" if number else "What comes first",
            [name for name in project.features if name not in elsewhere],
            key=f"tier {number}",
            value=tier,
            save=partial(save, number),
            placeholder="Everything else" if number else "No order",
            select_all=False,
            help=None if number else "Nothing is suggested as a cause of what comes before it.",
        )


def _forbidden(project: Project) -> None:
    graph = project.feature_graph
    pairs = [edge for edge in itertools.permutations(graph, 2) if not graph.has_edge(*edge)]

    def save(edges: list[Edge]) -> None:
        editor().apply(
            lambda now: replace(now, forbidden=now.forbidden.difference(pairs).union(edges))
        )

    bound(
        st.multiselect,
        "Never suggest",
        pairs,
        key="forbidden",
        value=[edge for edge in pairs if edge in project.forbidden],
        save=save,
        format_func=" → ".join,
        placeholder="No edge is forbidden",
        select_all=False,
    )

"""The causal graph as a picture, in colours that read on both light and dark pages."""

import html
import textwrap
from typing import Any

import streamlit as st

from ceils_core.graph.graphviz import open_graph
from ceils_core.project.project import Project
from ceils_ui import wording
from ceils_ui.charts.style import ACTION_COLOUR, GREY, KNOCK_ON_COLOUR
from ceils_ui.plan import Change, Plan

INK = "#1c2733"
OPEN = {"style": "rounded,filled", "fillcolor": "#ffffff", "color": "#5b6b7c"}
MODE_STYLES = {
    "actionable": OPEN,
    "increase_only": OPEN,
    "decrease_only": OPEN,
    "non_actionable": OPEN | {"style": "rounded,filled,dashed", "fillcolor": "#f1f4f8"},
    "immutable": {"style": "filled", "fillcolor": "#d5dae1", "color": "#d5dae1"},
}
MODE_MARKS = {"increase_only": "↑ ", "decrease_only": "↓ "}
OUTCOME = {"shape": "ellipse", "style": "filled", "fillcolor": "#3b4858", "fontcolor": "#ffffff"}
FAINT = {"color": GREY + "b0", "style": "dotted", "arrowsize": 0.6, "weight": 0}


def show_graph(project: Project, plan: Plan | None = None) -> None:
    with st.container(key="graph-picture", horizontal_alignment="center"):
        st.image(draw(project, plan), alt=_description(project))


def draw(project: Project, plan: Plan | None = None) -> str:
    """SVG. With a plan, the features that move and the edges that carry its effect are lit."""
    moving = {change.feature.name: change for change in plan.moving} if plan else {}
    ids = {
        name: f"n{position}" for position, name in enumerate([*project.features, project.target])
    }
    with open_graph() as dot:
        dot.graph_attr.update(
            rankdir="LR", bgcolor="transparent", nodesep=0.18, ranksep=0.45, pad=0.05
        )
        dot.node_attr.update(
            shape="box", fontname="Arial", fontsize=12, fontcolor=INK, margin="0.14,0.06"
        )
        dot.edge_attr.update(color=GREY, arrowsize=0.75, penwidth=1.2)
        for name, rule in project.active_rules.items():
            dot.add_node(ids[name], **_node(name, rule.mode, moving.get(name)))
        dot.add_node(ids[project.target], label=_label(project.target), color=GREY, **OUTCOME)
        for cause, effect in project.graph.edges:
            if effect != project.target:
                lit = cause in moving and effect in moving and moving[effect].knock_on is not None
                style = {"color": KNOCK_ON_COLOUR, "penwidth": 2.6} if lit else {}
                dot.add_edge(ids[cause], ids[effect], **style)
        for name in project.features:
            lit_input = (
                {"color": GREY, "style": "dashed", "penwidth": 1.5} if name in moving else {}
            )
            dot.add_edge(ids[name], ids[project.target], **(FAINT | lit_input))
        svg: str = dot.draw(format="svg", prog="dot").decode()
    return svg[svg.index("<svg") :].replace('font-family="Arial"', 'font-family="Arial,sans-serif"')


def _node(name: str, mode: str, change: Change | None) -> dict[str, Any]:
    if change is None:
        note = MODE_MARKS.get(mode, "") + wording.MODE_NAMES[mode].lower()
        return MODE_STYLES[mode] | {"label": _label(name, note)}
    note = " → ".join(wording.cell(change.feature, x) for x in (change.before, change.after))
    if change.action is None:
        lit = {"fillcolor": "#fbe3b0", "color": KNOCK_ON_COLOUR}
    else:
        border = ACTION_COLOUR if change.knock_on is None else KNOCK_ON_COLOUR
        lit = {"fillcolor": "#1f6fb2", "color": border, "fontcolor": "#ffffff"}
    return MODE_STYLES[mode] | lit | {"label": _label(name, note), "penwidth": 2}


def _label(*texts: str) -> str:
    """Graphviz reads entities, backslashes and angle brackets in a label."""
    lines = [line for text in texts for line in textwrap.wrap(text, 24, break_on_hyphens=False)]
    return r"\n".join(html.escape(line, quote=False).replace("\\", "\\\\") for line in lines)


def _description(project: Project) -> str:
    edges = [f"{cause} causes {effect}" for cause, effect in project.graph.edges]
    return f"Causal graph: {'; '.join(edges) or 'no edges'}."

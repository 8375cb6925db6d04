"""One tab's work on the graph: every edit passes through here, to be undoable."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from ceils_core import InputError
from ceils_core.graph.parsed import ParsedGraph
from ceils_core.project.edits import graph_edits as edits
from ceils_core.project.edits.history import History
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import check_rule, with_mode
from ceils_ui.shell import state

EDGE_EDITS: dict[str, Callable[..., Project]] = {
    "add": edits.add_edge,
    "remove": lambda project, a, b: edits.remove_edges(project, (a, b)),
    "reverse": edits.reverse_edge,
    "forbid": lambda project, a, b: edits.forbid(project, (a, b)),
    "dismiss": lambda project, a, b: edits.forbid(project, (a, b), (b, a)),
}


@dataclass(frozen=True)
class Incoming:
    """A graph that waits to be imported. Text is laid over the drawing; a file replaces it."""

    source: str
    parsed: ParsedGraph
    keep_positions: bool


@dataclass
class Editor:
    """`received` is the number of the last edit taken from each canvas that has been shown."""

    history: History = field(default_factory=History)
    refusal: InputError | None = None
    received: dict[str, int] = field(default_factory=dict)
    importing: Incoming | None = None

    def apply(self, change: Callable[[Project], Project]) -> None:
        self.refusal = None
        before = state.current()
        try:
            after = change(before)
        except InputError as error:
            self.refusal = error
            return
        self._commit(self.history.recording(before, after), after)

    def receive(self, sent: dict[str, Any]) -> None:
        """The canvas sends all that is not yet acknowledged, so some edits arrive again."""
        for edit in sent["edits"]:
            if edit["number"] > self.received.get(sent["canvas"], 0):
                self._take(edit)
                self.received[sent["canvas"]] = edit["number"]

    def _take(self, edit: dict[str, Any]) -> None:
        if edit["type"] in ("undo", "redo"):
            self.refusal = None
            self._commit(*self.history.step(state.current(), 1 if edit["type"] == "redo" else -1))
        else:
            self.apply(lambda project: _canvas_edit(project, edit))

    def _commit(self, history: History, project: Project) -> None:
        state.update(project)  # First, since a rerun can interrupt here and nowhere after.
        self.history = history


def editor() -> Editor:
    kept: Editor = st.session_state.setdefault("graph editor", Editor())
    return kept


def _canvas_edit(project: Project, edit: dict[str, Any]) -> Project:
    kind, names = edit["type"], edit.get("nodes", [])
    if gone := [name for name in names if name not in project.graph]:
        raise InputError(f"{gone[0]} is no longer in the graph.")
    if kind == "tidy":
        return edits.tidy_up(project, edit["suggested"])
    if kind == "move":
        return edits.move(project, names[0], (round(edit["x"]), round(edit["y"])))
    if kind == "rule":
        rule = with_mode(project.active_rules[names[0]], edit["mode"])
        check_rule(rule, state.feature(project, names[0]))
        return project.with_rule(names[0], rule)
    return EDGE_EDITS[kind](edits.pin(project), *names)

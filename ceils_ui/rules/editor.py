"""Controls for the rules: a full table for the Rules page and a narrow one beside a plan."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ceils_core import Rule
from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import (
    FROZEN,
    ONE_WAY,
    check_rule,
    modes_for,
    with_mode,
)
from ceils_core.table.columns import Feature
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound, name_with_note, optional_number, show_refusal

WIDTHS = (180, 465, 320, 130)
FIELDS = ("mode", "minimum", "maximum", "levels", "effort", "bind_value", "freeze_ancestors")
RANGE_HELP = "Where the feature may end up. Left empty, it stays within what the data has seen."
EFFORT_HELP = "How hard it is to change. An effort of 2 makes the same action cost twice as much."
TITLES = {"Feature": None, "Rule": wording.MODE_HELP, "Range": RANGE_HELP, "Effort": EFFORT_HELP}


def rules_table(project: Project) -> None:
    """Widths are fixed, so that on a narrow screen a row wraps and nothing is cut off."""
    with st.container(horizontal=True, key="rules-header", gap="xsmall"):
        for (title, explanation), width in zip(TITLES.items(), WIDTHS, strict=True):
            st.container(width=width).caption(title, help=explanation)
    for name, rule in project.active_rules.items():
        controls = RuleControls(state.feature(project, name), rule)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            with st.container(width=WIDTHS[0]):
                name_with_note(name, _note(controls.feature, rule))
            with st.container(width=WIDTHS[1]):
                controls.mode(st.segmented_control, required=True, wrap=True)
            with st.container(width=WIDTHS[2]):
                controls.range("collapsed")
            with st.container(width=WIDTHS[3]):
                controls.effort("collapsed")
            if controls.has_switch(project):
                with controls.more():
                    controls.switch()
        controls.show_refusal()


def _note(feature: Feature, rule: Rule) -> str:
    if feature.kind == "unordered" and rule.mode in ONE_WAY:
        end = feature.levels[-1 if rule.mode == "increase_only" else 0]
        return f"may only become {wording.label(end)}"
    return wording.summary(feature)


def rules_panel(project: Project) -> None:
    for name, rule in project.active_rules.items():
        controls = RuleControls(state.feature(project, name), rule)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
            st.markdown(escape_markdown(name), width="stretch")
            controls.mode(st.selectbox, width=132)
            # A button with something set is wider, and the boxes beside it must still line up.
            with st.container(width=56, horizontal_alignment="center"), controls.more():
                controls.range("visible")
                controls.effort("visible")
                if controls.has_switch(project):
                    controls.switch()
        controls.show_refusal()


def cost_settings(project: Project) -> None:
    bound(
        st.selectbox,
        "Cost of a plan",
        list(wording.COST_NAMES),
        key="cost",
        value=project.cost,
        save=lambda cost: state.change(cost=cost),
        format_func=wording.COST_NAMES.get,
        help="What 'cheapest' means: L1 or squared L2, scaled by the column's spread or not.",
    )
    bound(
        optional_number,
        "Safety margin",
        key="margin",
        value=project.margin,
        save=lambda margin: state.change(margin=margin or 0.0),
        min_value=0.0,
        step=0.05,
        help="How far past the goal a plan must take the score. For a chance, 0.05 is 5 points.",
    )
    bound(
        st.selectbox,
        "Most features to act on",
        range(max(len(project.features), (project.max_actions or 0) + 1)),
        key="max_actions",
        value=project.max_actions or 0,
        save=lambda most: state.change(max_actions=most or None),
        format_func=lambda most: str(most or "Any number"),
    )


class RuleControls:
    def __init__(self, feature: Feature, rule: Rule) -> None:
        self.feature, self.rule = feature, rule
        self.name = escape_markdown(feature.name)

    def mode(self, widget: Any, **options: Any) -> None:
        self._bind(
            widget,
            "mode",
            f"Rule for {self.name}",
            modes_for(self.feature),
            format_func=wording.MODE_NAMES.get,
            label_visibility="collapsed",
            **options,
        )

    def range(self, labels: str) -> None:
        feature = self.feature
        shared = {"label_visibility": labels, "disabled": self.rule.mode == "immutable"}
        if feature.is_category:
            self._bind(
                st.multiselect,
                "levels",
                f"What {self.name} may become",
                feature.levels,
                format_func=wording.label,
                placeholder="Any level",
                wrap=False,
                **shared,
            )
            return
        ends = (
            ("minimum", "Lowest", "from", feature.low),
            ("maximum", "Highest", "to", feature.high),
        )
        with st.container(horizontal=True, wrap=False, gap="xsmall"):
            for field, title, word, seen in ends:
                hint = f"{word} {wording.cell(feature, seen)}"
                label = f"{title} {self.name}"
                self._bind(
                    optional_number, field, label, placeholder=hint, step=feature.step, **shared
                )

    def effort(self, labels: str) -> None:
        self._bind(
            optional_number,
            "effort",
            f"Effort to change {self.name}",
            step=0.5,
            placeholder="effort 1",
            disabled=self.rule.mode in FROZEN,
            label_visibility=labels,
        )

    def has_switch(self, project: Project) -> bool:
        has_causes = project.graph.in_degree(self.feature.name) > 0
        return has_causes and self.rule.mode in (*ONE_WAY, "immutable")

    def switch(self) -> None:
        if self.rule.mode == "immutable":
            field, label = "freeze_ancestors", "Fix all of its causes too"
            note = "Otherwise its causes may change, and their effect on it is ignored."
        else:
            field, label = "bind_value", "Its causes can't move it the other way either"
            note = "Otherwise the rule limits only what a person does to it directly."
        self._bind(st.toggle, field, label)
        st.caption(note)

    def more(self) -> Any:
        return st.popover(
            "",
            icon=":material/tune:",
            type="secondary" if self.rule != Rule(self.rule.mode) else "tertiary",
            key=f"more {self.feature.name}",
            help=f"More about {self.name}",
        )

    def show_refusal(self) -> None:
        show_refusal(*(f"{field} {self.feature.name}" for field in FIELDS))

    def _bind(self, widget: Any, field: str, label: str, *choices: Any, **options: Any) -> None:
        value = getattr(self.rule, field)
        if field == "levels":
            value = list(value or ())
        elif field == "effort" and value == 1:
            value = None
        elif widget is optional_number and value is not None:
            value = float(value)
        key = f"{field} {self.feature.name}"
        save = partial(_save, self.feature, field)
        bound(widget, label, *choices, key=key, value=value, save=save, **options)


def _save(feature: Feature, field: str, value: Any) -> None:
    project = state.current()
    changes = {field: value}
    if field == "levels":
        changes[field] = tuple(value) or None
    elif field == "effort" and value is None:
        changes[field] = 1.0
    rule = project.active_rules[feature.name]
    rule = with_mode(rule, value) if field == "mode" else replace(rule, **changes)
    check_rule(rule, feature)
    state.update(project.with_rule(feature.name, rule))

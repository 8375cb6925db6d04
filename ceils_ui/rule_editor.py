"""Controls for the rules: a full table for the Rules page and a narrow one beside a plan."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from ceils_core import Rule
from ceils_core.project.project import Project
from ceils_core.recourse.rules import FROZEN, MODES, ONE_WAY, resolve_rule
from ceils_core.table.columns import Feature
from ceils_ui import state, wording
from ceils_ui.widgets import bound, name_with_note, optional_number, show_refusal, table_header

WIDTHS = [1.9, 4.7, 3.4, 1.4, 0.7]
FIELDS = ("mode", "minimum", "maximum", "levels", "effort", "bind_value", "freeze_ancestors")
RANGE_HELP = "Where the feature may end up. Left empty, it stays within what the data has seen."
EFFORT_HELP = "How hard it is to change. An effort of 2 makes the same action cost twice as much."


def rules_table(project: Project) -> None:
    titles = ("Feature", None), ("Rule", wording.MODE_HELP), ("Range", RANGE_HELP)
    table_header(WIDTHS, *titles, ("Effort", EFFORT_HELP))
    for name, rule in project.active_rules.items():
        controls = RuleControls(state.feature(project, name), rule)
        boxes = st.columns(WIDTHS, vertical_alignment="center")
        with boxes[0]:
            name_with_note(name, _note(controls.feature, rule))
        with boxes[1]:
            controls.mode(st.segmented_control, required=True)
        with boxes[2]:
            controls.range("collapsed")
        with boxes[3]:
            controls.effort("collapsed")
        if controls.has_switch(project):
            with boxes[4], controls.more():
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
            st.markdown(wording.markdown(name), width="stretch")
            controls.mode(st.selectbox, width=140)
            with controls.more():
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


class RuleControls:
    def __init__(self, feature: Feature, rule: Rule) -> None:
        self.feature, self.rule = feature, rule
        self.name = wording.markdown(feature.name)

    def mode(self, widget: Any, **options: Any) -> None:
        self._bind(
            widget,
            "mode",
            f"Rule for {self.name}",
            [mode for mode in MODES if self.feature.has_direction or mode not in ONE_WAY],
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
        ends = ("minimum", "Lowest", feature.low), ("maximum", "Highest", feature.high)
        for box, (field, title, seen) in zip(st.columns(2, gap="xsmall"), ends, strict=True):
            with box:
                hint = wording.cell(feature, seen)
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
        elif widget is optional_number and value is not None:
            value = float(value)
        key = f"{field} {self.feature.name}"
        save = partial(_save, self.feature, field)
        bound(widget, label, *choices, key=key, value=value, save=save, **options)


def _save(feature: Feature, field: str, value: Any) -> None:
    project = state.current()
    changes = {field: value}
    if field == "mode":
        changes |= {"bind_value": False, "freeze_ancestors": False}
    elif field == "levels":
        changes[field] = tuple(value) or None
    elif field == "effort" and value is None:
        changes[field] = 1.0
    rule = replace(project.active_rules[feature.name], **changes)
    resolve_rule(rule, feature)
    state.update(project.with_rule(feature.name, rule))

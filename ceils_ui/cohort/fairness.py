"""Is recourse fair? Groups side by side, with intervals."""

from collections.abc import Callable
from functools import partial
from html import escape

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ceils_core import Fairness, Result
from ceils_core.analysis.fairness import SMALL_GROUP, by_group
from ceils_core.present import wording
from ceils_core.present.figures.fairness import LINES, success_chart
from ceils_core.types import Indices, Mask
from ceils_ui.shell import exports, state
from ceils_ui.shell.state import Fitted
from ceils_ui.shell.widgets import show_chart

TITLES = ("Group", "Rows", "Denied", "Denied with a plan", "Plans", "Mean cost", "Gap in cost")


def show_fairness(fitted: Fitted, passing: Mask, explained: Indices, result: Result) -> str:
    """Among the rows `passing` the filters, those at the positions `explained` have a result.

    Returns the comparison as Python, or nothing if none is shown.
    """
    bar = st.container(horizontal=True)
    name = pick_groups(fitted, bar, "fairness column")
    if name is None:
        return ""
    scored = np.flatnonzero(passing & ~np.isnan(fitted.scores))
    groups, among = fitted.rows[name].iloc[scored], np.searchsorted(scored, explained)
    compare = partial(by_group, groups, fitted.denied[scored], among, result.cost.to_numpy())
    report = state.remember("fairness", key := (result, name, len(scored)), compare)
    if len(report.groups) < 2:
        st.info("These rows are all in one group. Choose another column, or drop a filter.")
        return ""
    names = list(report.groups.index)
    base = bar.selectbox(
        "Against",
        names,
        names.index(report.reference),
        wording.label,
        key=f"against {name} {names}",
        width=240,
        persist_state="session",
    )
    if base != report.reference:
        report = state.remember("fairness against", (key, base), lambda: compare(base))
    st.html(verdict(report) + _table(report))
    _notes(report, len(explained) < fitted.denied[scored].sum())
    st.subheader("Who can succeed at each budget", anchor=False)
    charted = report.groups[report.success.notna().any().to_numpy()]
    largest = charted.index.isin(charted["rows"].nlargest(len(LINES)).index)
    success = report.success.loc[:, report.success.columns.isin(charted.index[largest])]
    show_chart(success_chart(success), "Share of each group that succeeds at each budget")
    if not largest.all():
        st.caption(f"The chart shows the {len(LINES)} largest groups.")
    exports.csv_download("Download the figures", "fairness.csv", lambda: report.groups)
    return f"ceils.fairness(result, rows[{name!r}], reference={exports.literal(base)})"


def pick_groups(fitted: Fitted, bar: DeltaGenerator, key: str) -> str | None:
    project = fitted.project
    columns = [name for name in fitted.rows if name != project.label_column]
    fixed = [name for name, rule in project.active_rules.items() if rule.mode == "immutable"]
    return bar.selectbox(
        "Compare groups by",
        columns,
        columns.index(fixed[0]) if fixed else None,
        key=key,
        placeholder="Any column, feature or not",
        width=320,
        persist_state="session",
    )


def verdict(report: Fairness) -> str:
    """Having no plan at all matters more than its cost, so a gap in that comes first."""
    first, *rest = filter(
        None, [_widest(report, "with_plan"), _cost_verdict(report), _widest(report, "denied")]
    )
    return f'<p class="plan-sentence">{first}</p> <p class="aside">{" ".join(rest)}</p>'


def _cost_verdict(report: Fairness) -> str:
    few, base = report.groups["few_plans"], _name(report.reference)
    if few.at[report.reference] or (~few).sum() < 2:
        return "There are too few plans to compare costs."
    no_gap = f"For no group do plans clearly cost more or less than for {base}."
    return _widest(report, "cost") or no_gap


def _widest(report: Fairness, measure: str) -> str:
    groups = report.groups
    gaps = groups[f"{measure}_gap"][groups[f"{measure}_gap_clear"]]
    if gaps.empty:
        return ""
    widest = gaps.abs().idxmax()
    own, usual = groups.at[widest, measure], groups.at[report.reference, measure]
    group, base = _name(widest), _name(report.reference)
    share, against = f"<b>{wording.share(own)}</b>", f"against {wording.share(usual)} for {base}"
    if measure == "cost":
        size = f"{abs(own / usual - 1):.0%} {'more' if own > usual else 'less'}"
        finding = f"Plans cost <b>{size}</b> for {group} than for {base}"
    elif measure == "denied":
        finding = f"The share denied is {share} for {group}, {against}"
    else:
        finding = f"Of those denied, {share} have a plan for {group}, {against}"
    return finding + f", the widest of {len(gaps)} clear gaps" * (len(gaps) > 1) + "."


def _name(group: object) -> str:
    return f"<b>{escape(wording.label(group))}</b>"


def _table(report: Fairness) -> str:
    lines = []
    for group, line in report.groups.iterrows():
        gap = _cell(line, "cost_gap", lambda x: f"{x:+z,.2f}".replace("-", "−"))
        cells = [
            f"{line['rows']:,}",
            *(_cell(line, measure, wording.share) for measure in ("denied", "with_plan")),
            f"{line['plans']:,}",
            _cell(line, "cost", "{:,.2f}".format),
            "reference" if group == report.reference else gap,
        ]
        lack = "small" if line["small"] else "few plans"
        flag = f'<span class="flag">{lack}</span>' * bool(line["few_plans"])
        head = f'<th scope="row">{escape(wording.label(group))}{flag}</th>'
        lines.append(f"<tr>{head}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    heads = "".join(f"<th>{title}</th>" for title in TITLES)
    return (
        f'<div class="scrolls"><table class="plan-table groups"><thead><tr>{heads}</tr></thead>'
        f"<tbody>{''.join(lines)}</tbody></table></div>"
    )


def _cell(line: pd.Series, measure: str, text: Callable[[float], str]) -> str:
    if pd.isna(line[measure]):
        return "·"
    low, high = line[f"{measure}_low"], line[f"{measure}_high"]
    # Where all rows agree, so do all resamples, and that says nothing about the doubt.
    return text(line[measure]) + f"<small>{text(low)} to {text(high)}</small>" * bool(low < high)


def _notes(report: Fairness, is_sample: bool) -> None:
    notes = ["Below a figure is its 95% bootstrap interval."]
    if len(report.groups) > 2:
        notes.append("The sentences ask for more, since among many groups some differ by chance.")
    if report.groups["few_plans"].any():
        notes.append(f"A flag marks under {SMALL_GROUP} rows or plans, too few to trust intervals.")
    if is_sample:
        notes.append("Plans and costs come from the rows drawn at random.")
    notes.append("Costs count only those with a plan. A gap shows a difference, not its cause.")
    st.caption(" ".join(notes))

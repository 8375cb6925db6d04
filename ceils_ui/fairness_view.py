"""Is recourse fair? Groups side by side, with intervals."""

from collections.abc import Callable
from html import escape

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core import Fairness, Result
from ceils_core.analysis.fairness import SMALL_GROUP, by_group
from ceils_core.types import Indices, Mask
from ceils_ui import exports, state, wording
from ceils_ui.charts.fairness import LINES, success_chart
from ceils_ui.charts.style import show_chart
from ceils_ui.state import Fitted

MEASURES = {"denied": "Denied", "with_plan": "Denied with a plan", "cost": "Mean cost"}
GAPS_NAMED = 3


def show_fairness(fitted: Fitted, passing: Mask, explained: Indices, result: Result) -> None:
    """Among the rows `passing` the filters, those at the positions `explained` have a result."""
    project = fitted.project
    columns = [name for name in fitted.rows if name != project.label_column]
    fixed = [name for name, rule in project.active_rules.items() if rule.mode == "immutable"]
    name = st.selectbox(
        "Compare groups by",
        columns,
        columns.index(fixed[0]) if fixed else None,
        key="fairness column",
        placeholder="Any column, feature or not",
        width=320,
        persist_state="session",
    )
    if name is None:
        return
    scored = np.flatnonzero(passing & ~np.isnan(fitted.scores))
    groups, among = fitted.rows[name].iloc[scored], np.searchsorted(scored, explained)
    report = state.remember(
        "fairness",
        (result, name, len(scored)),
        lambda: by_group(groups, fitted.denied[scored], among, result.cost.to_numpy()),
    )
    if len(report.groups) < 2:
        st.info("These rows are all in one group. Choose another column, or drop a filter.")
        return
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


def verdict(report: Fairness) -> str:
    return (
        f'<p class="plan-sentence">{_cost_verdict(report)}</p> '
        f'<p class="aside">{_other_gaps(report)}</p>'
    )


def _cost_verdict(report: Fairness) -> str:
    groups, base = report.groups, _name(report.reference)
    gaps = _clear_gaps(report, "cost", groups["plans"]) / groups["cost"].loc[report.reference]
    if len(gaps):
        group, gap = next(iter(gaps.items()))
        more = f" That is the widest of {len(gaps)} clear gaps." * (len(gaps) > 1)
        size = f"{abs(gap):.0%} {'more' if gap > 0 else 'less'}"
        return f"Plans cost <b>{size}</b> for {_name(group)} than for {base}.{more}"
    if groups["small"].loc[report.reference] or (~groups["small"]).sum() < 2:
        return "There are too few plans to compare costs."
    return f"No group's plans clearly cost more or less than those for {base}."


def _other_gaps(report: Fairness) -> str:
    groups, sentences = report.groups, []
    for measure, finding, sizes in (
        ("with_plan", "Having a plan is", groups["rows"] * groups["denied"]),
        ("denied", "Being denied is", groups["rows"]),
    ):
        gaps = _clear_gaps(report, measure, sizes)
        ways = [
            f"{way} common for {_names(found.index)}"
            for way, found in (("more", gaps[gaps > 0]), ("less", gaps[gaps < 0]))
            if len(found)
        ]
        if ways:
            sentences.append(f"{finding} {', and '.join(ways)} than for {_name(report.reference)}.")
    return " ".join(sentences)


def _clear_gaps(report: Fairness, measure: str, sizes: pd.Series) -> pd.Series:
    """Those whose interval leaves out 0 and whose groups' `sizes` are enough, the widest first."""
    groups, enough = report.groups, sizes.round() >= SMALL_GROUP
    clear = (groups[f"{measure}_gap_low"] > 0) | (groups[f"{measure}_gap_high"] < 0)
    gaps = groups[f"{measure}_gap"][clear & enough & enough.loc[report.reference]]
    return gaps.sort_values(key=abs, ascending=False)


def _names(groups: pd.Index) -> str:
    rest = [wording.count(len(groups) - GAPS_NAMED, "other")] * (len(groups) > GAPS_NAMED)
    return wording.join([*map(_name, groups[:GAPS_NAMED]), *rest])


def _name(group: object) -> str:
    return f"<b>{escape(wording.label(group))}</b>"


def _table(report: Fairness) -> str:
    titles = ["Group", "Rows", *MEASURES.values(), "Gap in cost"]
    lines = []
    for group, line in report.groups.iterrows():
        gap = _cell(line, "cost_gap", lambda x: f"{x:+z,.2f}".replace("-", "−"))
        cells = [
            f"{line['rows']:,}",
            *(_cell(line, measure, wording.share) for measure in ("denied", "with_plan")),
            _cell(line, "cost", "{:,.2f}".format),
            "reference" if group == report.reference else gap,
        ]
        flag = '<span class="flag">small</span>' * bool(line["small"])
        head = f'<th scope="row">{escape(wording.label(group))}{flag}</th>'
        lines.append(f"<tr>{head}{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    heads = "".join(f"<th>{title}</th>" for title in titles)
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
    if report.groups["small"].any():
        notes.append(
            f"A small group has under {SMALL_GROUP} plans, too few to trust its intervals."
        )
    if is_sample:
        notes.append("Plans and costs come from the rows drawn at random.")
    notes.append("Costs count only those with a plan. A gap shows a difference, not its cause.")
    st.caption(" ".join(notes))

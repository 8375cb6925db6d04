"""The decision model's scores, and each mechanism's response and residuals."""

import numpy as np
import plotly.graph_objects as go

from ceils_core.analysis.diagnostics import MechanismSample
from ceils_core.models.goal import Goal
from ceils_core.present import wording
from ceils_core.present.figures.style import (
    BINS,
    GREEN,
    GREY,
    chart_text,
    figure,
    histogram,
    named_ticks,
)
from ceils_core.types import Floats, Mask

DOTS = {
    "mode": "markers",
    "marker": {"color": GREY, "size": 5, "opacity": 0.45},
    "hoverinfo": "skip",
}
# Neither the action's blue nor the knock-on's orange.
LINE_COLOURS = ("#8e6bd1", GREEN, "#cc79a7", "#a6761d", GREY)
LINE_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def score_chart(scores: Floats, met: Mask, goal: Goal, target: str) -> go.Figure:
    scored, title = ~np.isnan(scores), wording.score_meaning(goal, target)
    scores, met = scores[scored], met[scored]
    low, high = np.quantile(np.append(scores, goal.cutoffs), [0.02, 0.98])
    reach = (
        min([low, *goal.cutoffs]) - (high - low) / 4,
        max([high, *goal.cutoffs]) + (high - low) / 4,
    )
    if not goal.is_label and np.ptp(scores) > 1.5 * np.ptp(reach) > 0:
        scores, title = scores.clip(*reach), f"{title}; outliers are in the end bars"
    width = 0.02 if goal.is_label else (np.ptp(np.append(scores, goal.cutoffs)) or 1) / BINS
    # One edge lies on the cutoff, so that each bar is on one side of it.
    first, last = (np.array([scores.min(), scores.max()]) - goal.cutoff) // width
    edges = goal.cutoff + width * np.arange(first, last + 2)
    chart = figure(260, title, "Rows", barmode="stack", bargap=0.05)
    chart.add_trace(histogram(scores[~met], edges, name="No", marker_color=GREY))
    chart.add_trace(histogram(scores[met], edges, name="Yes", marker_color=GREEN))
    for cutoff in goal.cutoffs:
        chart.add_vline(cutoff, line={"dash": "dash", "color": GREY})
    return chart.update_xaxes(tickformat=".0%", range=[0, 1]) if goal.is_label else chart


def response_chart(sample: MechanismSample, parent: int) -> go.Figure:
    child, cause = sample.mechanism.child, sample.mechanism.parents[parent]
    grid, means = sample.response(parent)
    mode = "lines+markers" if cause.is_category else "lines"
    if child.kind == "unordered":
        chart = figure(
            320, cause.name, f"{child.name}: chance of each level", yaxis_tickformat=".0%"
        )
        commonest = np.argsort(-means.mean(axis=0))
        for level, colour, dash in zip(commonest, LINE_COLOURS, LINE_DASHES, strict=False):
            name = chart_text(wording.label(child.levels[level]))
            line = {"color": colour, "dash": dash}
            chart.add_scatter(x=grid, y=means[:, level], mode=mode, name=name, line=line)
    else:
        chart = figure(320, cause.name, child.name, showlegend=False)
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, (2, len(sample.actual)))
        x = sample.parents[:, parent] + jitter[0] * cause.is_category
        chart.add_scatter(x=x, y=sample.actual + jitter[1] * child.is_category, **DOTS)
        chart.add_scatter(
            x=grid, y=means, mode=mode, name="", line={"color": LINE_COLOURS[0], "width": 3}
        )
        if child.is_category:
            chart.update_yaxes(**named_ticks(list(child.levels)))
    return chart.update_xaxes(**named_ticks(list(cause.levels))) if cause.is_category else chart


def residual_chart(sample: MechanismSample) -> go.Figure:
    child = sample.mechanism.child
    predicted, residuals = sample.residuals()
    if child.kind == "unordered":
        chart = figure(320, "Predicted chance of a level", "Observed share minus predicted")
        chart.add_scatter(
            x=predicted, y=residuals, mode="markers", name="", marker={"color": GREY, "size": 9}
        )
        reach = max(0.1, 1.2 * np.abs(residuals).max())
        chart.update_xaxes(tickformat=".0%").update_yaxes(tickformat=".0%", range=[-reach, reach])
    else:
        what = f"rank of {child.name}" if child.is_category else child.name
        chart = figure(320, f"Predicted {what}", "Actual minus predicted")
        chart.add_scatter(x=predicted, y=residuals, **DOTS)
    return chart.add_hline(0, line={"color": LINE_COLOURS[0], "width": 2})

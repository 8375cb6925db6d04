"""One plan's changes."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from ceils_core.present import wording
from ceils_core.present.figures.style import (
    ACTION_BARS,
    GREY,
    KNOCK_ON_BARS,
    chart_text,
    figure,
    named_ticks,
)
from ceils_core.present.plan import Plan
from ceils_core.table.columns import Feature


def change_chart(plan: Plan, *, with_scale: bool = True) -> go.Figure:
    """Bars are in standard deviations, so that features compare, and labelled in real units.

    Without the scale, only their proportions are kept, which hides the table's deviations.
    """
    moves = [(x.feature, (x.action, x.knock_on if x.follows else None)) for x in plan.moving]
    sizes = np.array([[_size(feature, part) for part in parts] for feature, parts in moves])
    if not with_scale:
        sizes /= np.abs(sizes).max()
    height = (110 if with_scale else 50) + 44 * len(moves)
    chart = figure(height, "Size, in standard deviations", barmode="relative", showlegend=True)
    for bars, style in zip(sizes.T, (ACTION_BARS, KNOCK_ON_BARS), strict=True):
        chart.add_bar(x=bars.tolist(), orientation="h", width=0.55, hoverinfo="skip", **style)
    ends, starts = sizes.clip(min=0).sum(axis=1), sizes.clip(max=0).sum(axis=1)
    for position, (feature, parts) in enumerate(moves):
        label = " and ".join(wording.change(feature, x) for x in parts if x is not None)
        chart.add_annotation(
            x=ends[position],
            y=position,
            text=chart_text(label),
            xanchor="left",
            xshift=4,
            showarrow=False,
        )
    chart.update_xaxes(zeroline=True, zerolinecolor=GREY, autorangeoptions_include=starts.min())
    if not with_scale:
        chart.update_xaxes(title=None, showticklabels=False, showgrid=False)
    ticks = named_ticks([feature.name for feature, _ in moves])
    return chart.update_yaxes(autorange="reversed", showgrid=False, **ticks)


def _size(feature: Feature, change: Any) -> float:
    if change is None:
        return 0.0
    return 1.0 if feature.kind == "unordered" else change / feature.std

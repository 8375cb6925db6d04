"""One plan's changes."""

from typing import Any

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


def change_chart(plan: Plan) -> go.Figure:
    """Bars are in standard deviations, so that features compare, and labelled in real units."""
    changes = plan.moving
    chart = figure(110 + 44 * len(changes), "Size, in standard deviations", barmode="relative")
    sizes = {}
    for part, style in (("action", ACTION_BARS), ("knock_on", KNOCK_ON_BARS)):
        sizes[part] = [change_size(change.feature, getattr(change, part)) for change in changes]
        chart.add_bar(x=sizes[part], orientation="h", width=0.55, hoverinfo="skip", **style)
    ends = [max(a, 0) + max(k, 0) for a, k in zip(*sizes.values(), strict=True)]
    starts = [min(a, 0) + min(k, 0) for a, k in zip(*sizes.values(), strict=True)]
    texts = [
        " and ".join(wording.change(c.feature, x) for x in (c.action, c.knock_on) if x is not None)
        for c in changes
    ]
    for position, (end, text) in enumerate(zip(ends, texts, strict=True)):
        label = chart_text(text)
        chart.add_annotation(
            x=end, y=position, text=label, xanchor="left", xshift=4, showarrow=False
        )
    chart.update_xaxes(zeroline=True, zerolinecolor=GREY, autorangeoptions_include=min(starts))
    chart.update_yaxes(autorange="reversed", **named_ticks([c.feature.name for c in changes]))
    return chart.update_layout(showlegend=True, yaxis_showgrid=False)


def change_size(feature: Feature, change: Any) -> float:
    if change is None:
        return 0.0
    return 1.0 if feature.kind == "unordered" else change / feature.std

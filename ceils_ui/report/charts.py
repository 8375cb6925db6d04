"""Where the bars and marks of a report's charts lie, in percent of a chart's width or height."""

from dataclasses import dataclass

import numpy as np

from ceils_core.models.goal import Goal
from ceils_core.present import wording
from ceils_core.present.figures.plan import change_size
from ceils_core.present.plan import Plan
from ceils_core.types import Floats

PARTS = {"action": "action", "knock_on": "knock-on"}
BINS = 20


@dataclass(frozen=True)
class Bar:
    kind: str
    start: float
    length: float
    label: str


def change_bars(plan: Plan) -> dict[str, list[Bar]]:
    """By feature, on one scale of standard deviations. A fall runs left from the zero line."""
    pushes = [
        (change.feature, kind, push, change_size(change.feature, push))
        for change in plan.moving
        for part, kind in PARTS.items()
        if (push := getattr(change, part)) is not None and (part == "action" or change.follows)
    ]
    sizes = np.array([0.0, *(size for *_, size in pushes)])
    scale, bars = 100 / (np.ptp(sizes) or 1), dict[str, list[Bar]]()
    for feature, kind, push, size in pushes:
        start, label = (min(size, 0) - sizes.min()) * scale, wording.change(feature, push)
        bars.setdefault(feature.name, []).append(Bar(kind, start, abs(size) * scale, label))
    return bars


def score_marks(plan: Plan, goal: Goal) -> dict[str, float]:
    """A number's axis spans just these marks, as the range of scores is other people's data."""
    marks = np.array([plan.score_before, plan.score_after, goal.cutoff])
    if not goal.is_label:
        marks = 0.1 + 0.8 * (marks - marks.min()) / (np.ptp(marks) or 1)
    # The ends are left for the words "no" and "yes".
    return dict(zip(("before", "after", "cutoff"), 10 + 78 * marks, strict=True))


def axis_end(costs: Floats) -> float:
    """The next number whose quarters are round too."""
    ends = 10 ** np.floor(np.log10(costs.max())) * np.array([1, 1.2, 1.6, 2, 3, 4, 6, 8, 10, 12])
    return float(ends[ends >= costs.max()][0])


def cost_columns(costs: Floats) -> list[Bar]:
    counts, _ = np.histogram(costs, BINS, (0, axis_end(costs)))
    return [
        Bar("cost", 100 * k / BINS, 100 * count / counts.max(), f"{count:,}")
        for k, count in enumerate(counts)
        if count
    ]

"""The report on many rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.analysis.usage import feature_usage, following, is_change
from ceils_core.models.fit import Fit
from ceils_core.present import wording
from ceils_core.present.context import Context
from ceils_core.present.figures.cohort import cost_chart, usage_chart
from ceils_core.present.reports.document import Provenance, render
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature, is_numeric, sorted_levels
from ceils_core.types import Floats

PARTS = ["action", "knock_on"]
MOST_LISTED = 50
MOST_LEVELS = 8


@dataclass(frozen=True, eq=False)
class Cohort:
    """`rows`, named by `ids`, were chosen from the `denied` by the columns in `filters`."""

    rows: pd.DataFrame
    ids: pd.Index
    denied: pd.DataFrame
    filters: Sequence[str] = ()
    of_applicants: bool = False


def cohort_report(
    context: Context, provenance: Provenance, cohort: Cohort, result: Result
) -> bytes:
    costs = result.cost[result.status == "found"].to_numpy()
    return render(
        "cohort",
        context,
        provenance,
        title=f"Plans for {wording.count(len(cohort.rows), 'denied row')}",
        whose="new applicants" if cohort.of_applicants else "rows of the table",
        total=len(cohort.rows),
        denied=len(cohort.denied),
        costs=costs,
        following=following(result),
        id_name=cohort.ids.name,
        lines=_lines(context.fit, cohort.ids[:MOST_LISTED], result),
        has_charts=len(costs) > 0,
        **_traits(cohort),
        **(_summary(context, result, costs) if len(costs) else {}),
    )


def _summary(context: Context, result: Result, costs: Floats) -> dict[str, Any]:
    usage = feature_usage(result).sort_values(PARTS, ascending=False)
    features = {feature.name: feature for feature in context.fit.causal.features}
    return {
        "median": float(np.median(costs)),
        "usage_chart": usage_chart(usage),
        "cost_chart": cost_chart(costs),
        "sizes": {
            wording.titled(name, context.units.get(name)): [
                _typical(features[name], getattr(result, part)[[name]], shares[part])
                for part in PARTS
            ]
            for name, shares in usage[usage.any(axis=1)].iterrows()
        },
    }


def _traits(cohort: Cohort) -> dict[str, Any]:
    """What the rows have in common, and whether other denied rows have it too."""
    traits, alike = [], np.ones(len(cohort.denied), dtype=bool)
    for name in cohort.filters:
        own, everyones = cohort.rows[name], cohort.denied[name]
        if is_numeric(own) and own.nunique() > MOST_LEVELS:
            low, high = own.min(), own.max()
            words = f"from {wording.number(float(low))} to {wording.number(float(high))}"
            matches = everyones.between(low, high).fillna(False)
        else:
            levels = [wording.label(level) for level in sorted_levels(own.dropna())]
            words = " or ".join(levels[:MOST_LEVELS]) or "blank"
            words += f" or one of {len(levels) - MOST_LEVELS:,} more" * (len(levels) > MOST_LEVELS)
            matches = everyones.isin(own)
        traits.append(f"{name} {words}{' or blank' * (own.hasnans and own.count() > 0)}")
        alike = alike & matches.to_numpy(dtype=bool)
    return {"traits": traits, "is_sample": alike.sum() > len(cohort.rows)}


def _typical(feature: Feature, changes: pd.DataFrame, share: float) -> str:
    cells = changes[feature.name][is_change(changes)[feature.name]]
    if cells.empty:
        return "·"
    how_often = f"In {wording.share(share)} of plans"
    if feature.kind == "unordered":
        return f"{how_often}: mostly to {wording.label(cells.value_counts().index[0])}"
    sizes = np.quantile(cells.to_numpy(dtype=float), [0.1, 0.5, 0.9], method="nearest")
    low, middle, high = (wording.change(feature, size) for size in sizes)
    return f"{how_often}: {middle}" + f" ({low} to {high})" * (low != high)


def _lines(fit: Fit, ids: pd.Index, result: Result) -> list[dict[str, Any]]:
    goal, tables = fit.goal, [getattr(result, part).head(len(ids)) for part in PARTS]
    acts, follows = (is_change(table) for table in tables)
    # Setting a category overrides whatever it would have turned to by itself.
    unordered = [x.name for x in fit.causal.features if x.kind == "unordered"]
    follows[unordered] &= ~acts[unordered]
    lines = []
    for line, name in enumerate(ids):
        found = result.status.iloc[line] == "found"
        scores = [result.score_before.iloc[line], *[result.score_after.iloc[line]] * found]
        doing, following = (
            ", ".join(
                f"{x.name}\N{NO-BREAK SPACE}{wording.change(x, table[x.name].iloc[line])}"
                for x in fit.causal.features
                if moved[x.name].iloc[line]
            )
            for table, moved in zip(tables, (acts, follows), strict=True)
        )
        lines.append(
            {
                "id": wording.label(name),
                "doing": doing if found else "No plan was found",
                "following": following or "·",
                "score": " → ".join(wording.score(score, goal) for score in scores),
                "cost": f"{result.cost.iloc[line]:,.3g}" if found else "·",
            }
        )
    return lines

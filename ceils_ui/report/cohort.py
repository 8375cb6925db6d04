"""The report on many rows."""

from typing import Any

import numpy as np
import pandas as pd

from ceils_core import Result
from ceils_core.analysis.usage import feature_usage, is_change
from ceils_core.present import wording
from ceils_core.table.columns import Feature, is_numeric, sorted_levels
from ceils_ui.report.charts import PARTS, Bar, axis_end, cost_columns
from ceils_ui.report.document import render
from ceils_ui.shell.state import Fitted

MOST_LISTED = 50
MOST_LEVELS = 8


def cohort_report(fitted: Fitted, rows: pd.DataFrame, result: Result, filters: list[str]) -> bytes:
    """`filters` are the columns that the rows were chosen by."""
    project, features = fitted.project, fitted.fit.causal.features
    found = (result.status == "found").to_numpy()
    costs, ids = result.cost[found].to_numpy(), project.row_labels(rows)
    content = {
        "title": f"Plans for {wording.count(len(rows), 'denied row')}",
        "whose": "new applicants" if fitted.of_applicants else "rows of the table",
        "total": len(rows),
        "denied": int(fitted.denied.sum()),
        **_choice(fitted, rows, filters),
        "costs": costs,
        "id_name": ids.name,
        "lines": _lines(fitted, ids[:MOST_LISTED], result),
    }
    if found.any():
        usage = feature_usage(result).sort_values(list(PARTS), ascending=False)
        moved = usage[usage.any(axis=1)]
        by_name = {feature.name: feature for feature in features}
        content |= {
            "median": float(np.median(costs)),
            "columns": cost_columns(costs),
            "axis_end": axis_end(costs),
            "usage": {name: _usage_bars(shares) for name, shares in moved.iterrows()},
            "sizes": {
                wording.titled(name, project.units.get(name)): [
                    _typical(by_name[name], getattr(result, part)[[name]]) for part in PARTS
                ]
                for name in moved.index
            },
        }
    return render("cohort", project, fitted.fit, None, **content)


def _choice(fitted: Fitted, rows: pd.DataFrame, filters: list[str]) -> dict[str, Any]:
    """What the rows have in common, and whether other denied rows have it too."""
    traits, alike = [], fitted.denied
    for name in filters:
        own, everyones = rows[name], fitted.rows[name]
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
    return {"traits": traits, "is_sample": alike.sum() > len(rows)}


def _usage_bars(shares: pd.Series) -> list[Bar]:
    return [Bar(PARTS[part], 0, 100 * x, wording.share(x)) for part, x in shares.items() if x]


def _typical(feature: Feature, changes: pd.DataFrame) -> str:
    cells = changes[feature.name][is_change(changes)[feature.name]]
    if cells.empty:
        return "·"
    if feature.kind == "unordered":
        return f"mostly to {wording.label(cells.value_counts().index[0])}"
    sizes = np.quantile(cells.to_numpy(dtype=float), [0.1, 0.5, 0.9], method="nearest")
    low, middle, high = (wording.change(feature, size) for size in sizes)
    return middle if low == high else f"{middle} ({low} to {high})"


def _lines(fitted: Fitted, ids: pd.Index, result: Result) -> list[dict[str, Any]]:
    goal, tables = fitted.fit.goal, [getattr(result, part).head(len(ids)) for part in PARTS]
    acts, follows = (is_change(table) for table in tables)
    # Setting a category overrides whatever it would have turned to by itself.
    unordered = [x.name for x in fitted.fit.causal.features if x.kind == "unordered"]
    follows[unordered] &= ~acts[unordered]
    lines = []
    for line, name in enumerate(ids):
        found = result.status.iloc[line] == "found"
        scores = [result.score_before.iloc[line], *[result.score_after.iloc[line]] * found]
        doing, following = (
            ", ".join(
                f"{x.name}\N{NO-BREAK SPACE}{wording.change(x, table[x.name].iloc[line])}"
                for x in fitted.fit.causal.features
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

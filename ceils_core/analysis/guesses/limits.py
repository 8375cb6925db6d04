"""How large one action on a number may be."""

import pandas as pd

from ceils_core.recourse.constraints.rules import Rule

USUAL_SHARE = "25%"
MANY_VALUES = 20


def one_way(cells: pd.Series, up: bool, share: str | None = None) -> tuple[Rule, str]:
    """The rule, and its limit in words. A share would hold a row at 0, so most get an amount."""
    values = cells.dropna().astype(float)
    if values.nunique() < MANY_VALUES or values.min() < 0:
        share = None
    elif not share and values.min() > 0 and _spread(values) > values.median() / 4:
        share = USUAL_SHARE
    limit = share or _spread(values)
    words = f"by at most {share or format(limit, ',.10g')}"
    if up:
        return Rule("increase_only", max_increase=limit), words
    return Rule("decrease_only", max_decrease=limit), words


def _spread(values: pd.Series) -> float:
    """About a standard deviation that ignores wild values, and enough to reach another value."""
    spread = (values.quantile(0.9) - values.quantile(0.1)) / 2.5
    distances = (values - values.median()).abs()
    spread = spread or distances[distances > 0].median()
    spread = max(spread, values.drop_duplicates().sort_values().diff().median())
    rounded = float(f"{spread:.2g}")
    return float(round(rounded)) if (values % 1 == 0).all() else rounded

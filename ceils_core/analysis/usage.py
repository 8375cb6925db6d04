"""Which features the plans use, and how long they take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.recourse.result import Result


def is_change(changes: pd.DataFrame) -> pd.DataFrame:
    """Where a table of actions or knock-ons holds one: a shift other than 0, or any label."""
    holds_labels = changes.dtypes.map(lambda dtype: dtype.kind == "O").to_numpy(dtype=bool)
    return changes.notna() & (changes.ne(0) | holds_labels)


def feature_usage(result: Result, clocks: Sequence[str] = ()) -> pd.DataFrame:
    """For each feature, the share of found plans that act on it, and that move it indirectly.

    The `clocks` are left out, since they move by themselves.
    """
    found = result.status == "found"
    tables = {"action": result.action, "knock_on": result.knock_on}
    shares = {name: is_change(table[found]).mean() for name, table in tables.items()}
    return pd.DataFrame(shares).drop(index=list(clocks))


def share_within(result: Result) -> pd.Series:
    """By month, the share of denied rows whose plan is over by then. Empty if none takes time."""
    months = result.months[result.status == "found"].to_numpy(dtype=int)
    if not months.any():
        return pd.Series(dtype=float)
    return pd.Series(
        np.bincount(months).cumsum() / result.status.isin(["found", "not_found"]).sum()
    )


def following(result: Result) -> list[str]:
    """The features on which any plan has a knock-on effect."""
    return list(result.knock_on.columns[is_change(result.knock_on).any()])

"""Which features the plans use."""

import pandas as pd

from ceils_core.recourse.result import Result


def is_change(changes: pd.DataFrame) -> pd.DataFrame:
    """Where a table of actions or knock-ons holds one: a shift other than 0, or any label."""
    holds_labels = changes.dtypes.map(lambda dtype: dtype.kind == "O").to_numpy(dtype=bool)
    return changes.notna() & (changes.ne(0) | holds_labels)


def feature_usage(result: Result) -> pd.DataFrame:
    """For each feature, the share of found plans that act on it, and that move it indirectly."""
    found = result.status == "found"
    tables = {"action": result.action, "knock_on": result.knock_on}
    return pd.DataFrame({name: is_change(table[found]).mean() for name, table in tables.items()})


def following(result: Result) -> list[str]:
    """The features on which any plan has a knock-on effect."""
    return list(result.knock_on.columns[is_change(result.knock_on).any()])

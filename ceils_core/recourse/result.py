"""The answer for each row, in the caller's index, units and labels."""

from dataclasses import dataclass

import pandas as pd

STATUSES = ("found", "already", "not_found", "skipped")
TABLES = ("factual", "counterfactual", "action", "knock_on")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One plan a row. `status` is `found`, `already`, `not_found` or `skipped`."""

    status: pd.Series
    reason: pd.Series
    factual: pd.DataFrame
    counterfactual: pd.DataFrame
    action: pd.DataFrame
    knock_on: pd.DataFrame
    cost: pd.Series
    score_before: pd.Series
    score_after: pd.Series
    exhaustive: pd.Series
    broken_rules: pd.Series
    space: str

    def to_frame(self) -> pd.DataFrame:
        """Everything in one table, with a feature's columns named like `action:income`."""
        summary = ("status", "cost", "score_before", "score_after", "exhaustive", "reason")
        columns = {name: getattr(self, name).array for name in summary}
        for table in TABLES:
            for feature, cells in getattr(self, table).items():
                columns[f"{table}:{feature}"] = cells.array
        return pd.DataFrame(columns, index=self.status.index)

    def __repr__(self) -> str:
        counts = ", ".join(f"{n} {status}" for status, n in self.status.value_counts().items())
        return f"<Result: {counts or 'no rows'}>"

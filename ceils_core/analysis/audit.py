"""Who has a plan, who is proved to have none, and which rules shut them out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.analysis.fairness import group_codes
from ceils_core.errors import InputError

VERDICTS = ("plan", "none", "undecided")


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """What `audit` finds out about the denied rows.

    Attributes
    ----------
    rows : DataFrame
        A line for each denied row. Its ``verdict`` is "plan", "none" (it is proved that no plan
        exists) or "undecided". ``cost``, ``lower_bound`` and ``reason`` are as in a `Result`, and
        ``by_solver`` says whether the exact engine settled what the search had left open.
    opened : DataFrame
        For the same rows, a column for each rule that was lifted by itself. A cell is True if the
        row has no plan, and the search finds one without that rule.
    refusal : str
        Why the exact engine can't take this model, if it can't. A row is then proved to have no
        plan only where the search tried every action.
    finished : bool
        False if the audit was stopped. The rows that it did not reach are undecided.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"pay": [1, 2, 5, 6, 9], "town": [*"AABBB"]})
    >>> explainer = ceils.fit(
    ...     data[["pay"]], nx.empty_graph(["pay"], nx.DiGraph), desired=ceils.AtLeast(7),
    ...     model=lambda rows: rows["pay"],
    ... )
    >>> report = ceils.audit(explainer, data, {"pay": ceils.Rule(max_increase=2)})
    >>> report.by_group(data["town"])[["denied", "plan", "none", "opens"]].reset_index()
      town  denied  plan  none  opens
    0    A       2     0     2      2
    1    B       2     2     0      0
    """

    rows: pd.DataFrame
    opened: pd.DataFrame
    refusal: str = ""
    finished: bool = True

    @property
    def counts(self) -> dict[str, int]:
        """How many rows have each verdict."""
        return {verdict: int((self.rows["verdict"] == verdict).sum()) for verdict in VERDICTS}

    @property
    def blockers(self) -> pd.Series:
        """For each rule that shuts anyone out, how many rows it does, with the most first."""
        counts = self.opened.sum().astype(int).sort_values(ascending=False, kind="stable")
        return counts[counts > 0].rename("opens").rename_axis("rule")

    def by_group(self, groups: pd.Series) -> pd.DataFrame:
        """Count the verdicts in each group that has a denied row.

        Parameters
        ----------
        groups : Series
            Each row's group, by its index. Groups are formed as in `fairness`.

        Returns
        -------
        DataFrame
            How many rows are ``denied``, how many have each verdict, and that as a share, such as
            ``none_share``. ``rule`` shuts most of the group out, and lifting it ``opens`` a way
            for so many rows. The rule is empty if none does.

        Raises
        ------
        InputError
            If `groups` lacks one of the rows, or has more than 100 labels.
        """
        if not isinstance(groups, pd.Series):
            raise InputError(f"groups must be a Series; got {type(groups).__name__}.")
        codes, names = group_codes(groups)
        if not groups.index.equals(index := self.rows.index):
            if not (groups.index.is_unique and index.isin(groups.index).all()):
                raise InputError("groups must have one value for each denied row, by its index.")
            codes = codes[groups.index.get_indexer(index)]
        present = np.unique(codes)
        parts = (Audit(self.rows[codes == x], self.opened[codes == x]) for x in present)
        labels = pd.Index([names[code] for code in present], name=groups.name, dtype=object)
        table = pd.DataFrame(
            [(len(x.rows), *x.counts.values(), *next(x.blockers.items(), ("", 0))) for x in parts],
            labels,
            ["denied", *VERDICTS, "rule", "opens"],
        )
        return table.assign(**{f"{x}_share": table[x] / table["denied"] for x in VERDICTS})

    def to_frame(self) -> pd.DataFrame:
        """Everything in one table.

        Returns
        -------
        DataFrame
            `rows`, and a column such as ``without:income at most 5,000`` for each of `blockers`.
        """
        opened = {f"without:{rule}": self.opened[rule].array for rule in self.blockers.index}
        return self.rows.assign(**opened)

    def __repr__(self) -> str:
        return f"<Audit: {', '.join(f'{n} {verdict}' for verdict, n in self.counts.items())}>"

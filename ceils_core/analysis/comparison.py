"""Several methods side by side, as in the paper's table 1."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ceils_core.analysis.metrics import action_gap, row_metrics
from ceils_core.errors import InputError, quote
from ceils_core.recourse.explainer import Explainer
from ceils_core.recourse.result import Result

STATISTICS = ("rows", "median", "mad", "mean", "std")


def compare(explainer: Explainer, results: Mapping[str, Result]) -> pd.DataFrame:
    """Put several methods' plans side by side, on the metrics of the CEILS paper.

    Parameters
    ----------
    explainer : Explainer
    results : dict of str to Result
        Each method's result for the same rows and goal. `action_gap` is measured from the first.

    Returns
    -------
    DataFrame
        It is indexed by `over`, `method` and `metric`. `over` is "valid" for the rows that the
        method has a plan for, and "common" for those that all have. The columns are `rows`,
        `median`, `mad`, `mean` and `std`.

    Raises
    ------
    InputError
        If the results are not about this explainer's features, the same rows and the same goal.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"hours": [10, 20, 30, 40], "pay": [20, 40, 60, 80]})
    >>> explainer = ceils.fit(
    ...     data, nx.DiGraph([("hours", "pay")]), desired=ceils.AtLeast(60),
    ...     model=lambda rows: rows["pay"], mechanisms={"pay": lambda rows: 2 * rows["hours"]},
    ... )
    >>> results = {
    ...     "free": explainer.explain(data),
    ...     "frozen": explainer.explain(data, dict.fromkeys(data, "immutable")),
    ... }
    >>> table = ceils.compare(explainer, results)
    >>> table.loc["valid", :, "validity"]["mean"].to_dict()
    {'free': 1.0, 'frozen': 0.0}
    """
    _check(explainer, results)
    causal, first = explainer._fit.causal, next(iter(results.values()))
    tables = {
        name: row_metrics(causal, result).assign(
            action_gap=action_gap(causal.features, first, result)
        )
        for name, result in results.items()
    }
    common = np.all([table["validity"] == 1 for table in tables.values()], axis=0)
    lines = {
        (over, name, metric): _summary(cells[rows].dropna())
        for over, rows in (("valid", slice(None)), ("common", common))
        for name, table in tables.items()
        for metric, cells in table.items()
    }
    # Levels in this order count as sorted, so that pandas looks lines up without a warning.
    levels = [["valid", "common"], list(results), list(next(iter(tables.values())))]
    codes = np.indices([len(level) for level in levels]).reshape(3, -1)
    index = pd.MultiIndex(levels, codes, names=["over", "method", "metric"])
    return pd.DataFrame(list(lines.values()), index=index, columns=STATISTICS)


def _summary(cells: pd.Series) -> tuple[int, float, float, float, float]:
    median = cells.median()
    return len(cells), median, (cells - median).abs().median(), cells.mean(), cells.std()


def _check(explainer: Explainer, results: Mapping[str, Result]) -> None:
    given = list(results.values()) if isinstance(results, Mapping) else []
    if not given or not all(isinstance(result, Result) for result in given):
        raise InputError("results must map each method's name to its ceils.Result.")
    for name, result in results.items():
        if list(result.factual) != explainer.features:
            raise InputError(f"The result {quote(name)} is not about this explainer's features.")
        if not result.factual.equals(given[0].factual):
            raise InputError(f"The result {quote(name)} is not about the same rows as the first.")
        if not (result.status == "already").equals(given[0].status == "already"):
            raise InputError(f"The result {quote(name)} does not have the same goal as the first.")

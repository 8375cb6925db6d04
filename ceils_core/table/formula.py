"""A column that is worked out exactly from others, as debt to income is."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.table import expression as language
from ceils_core.table.columns import Column
from ceils_core.table.names import match
from ceils_core.types import Floats

MOST_DIGITS = 8
SHARE_THAT_FITS = 0.99


@dataclass(frozen=True)
class Formula:
    """A mechanism with no noise. Its feature is recomputed exactly, and is never acted on.

    The names in it are its only causes, whatever the graph says. Where one of them is blank or
    holds a code, the feature stays as it is.

    Parameters
    ----------
    expression : str
        Names, numbers, `+ - * /`, brackets, `min`, `max` and `abs`. Put a name that has spaces or
        signs in backticks. It is parsed, and never run.
    digits : int, optional
        The decimals to round to. `fit` works them out if the column is rounded.

    Raises
    ------
    InputError
        From `fit`, if it can't be read, or if it is untrue in more than 1% of the rows.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"debt": [10, 30, 60], "income": [100, 100, 100]})
    >>> data["burden"] = 100 * data["debt"] / data["income"]
    >>> explainer = ceils.fit(
    ...     data, nx.empty_graph(data.columns, nx.DiGraph), desired=ceils.AtMost(20),
    ...     model=lambda rows: rows["burden"],
    ...     mechanisms={"burden": ceils.Formula("100 * debt / income")},
    ... )
    >>> explainer.explain(data).action["debt"].tolist()
    [0.0, -10.0, -40.0]
    """

    expression: str
    _: KW_ONLY
    digits: int | None = None

    def __str__(self) -> str:
        return self.expression

    @property
    def names(self) -> list[str]:
        """The columns that it reads."""
        nodes = language.walk(self._parsed)
        return list(dict.fromkeys(x.name for x in nodes if isinstance(x, language.Name)))

    @cached_property
    def _parsed(self) -> language.Value:
        parsed = language.parse_value(self.expression, "The formula")
        if any(isinstance(x, language.Name) and x.before for x in language.walk(parsed)):
            raise InputError(f"The formula {quote(self.expression)} can't use before().")
        return parsed


def evaluate(formula: Formula, columns: Mapping[Any, Floats]) -> Floats:
    by_text = {str(name): cells for name, cells in columns.items()}
    exact = language.evaluate(formula._parsed, lambda x: by_text[x.name])
    return exact if formula.digits is None else np.round(exact, formula.digits)


def renamed(formula: Formula, names: Mapping[str, str]) -> Formula:
    return replace(formula, expression=language.renamed(formula.expression, names))


def operands(formula: Formula, columns: Iterable[Any]) -> list[Any]:
    """The columns that it reads, whose names need not be text."""
    columns = list(columns)
    return [match(x, columns, "In a formula, the name", "the columns") for x in formula.names]


def checked_formula(
    formula: Formula, table: pd.DataFrame, name: str, columns: Mapping[str, Column]
) -> Formula:
    """The formula, spelled and rounding as the table does, if the table bears it out."""
    inputs = operands(formula, table.columns.unique())
    formula = renamed(formula, dict(zip(formula.names, map(str, inputs), strict=True)))
    if name in inputs or not inputs:
        raise InputError(f"{quote(name)} must be worked out from other columns.")
    if wordy := [x for x in (name, *inputs) if table[x].dtype.kind not in "biuf"]:
        raise InputError(f"A formula needs numbers, and {quote(wordy[0])} holds other values.")
    rows = table[list(dict.fromkeys([name, *inputs]))].dropna()
    codes = {x: list(columns[x].special or ()) for x in rows if x in columns}
    rows = rows[~rows.isin(codes).any(axis=1)].astype(float)
    actual = rows[name].to_numpy()
    exact = evaluate(replace(formula, digits=None), {x: rows[x].to_numpy() for x in rows})
    digits = formula.digits
    if digits is None and _too_few(np.isclose(actual, exact, rtol=1e-6, atol=0)):
        digits = next((n for n in range(MOST_DIGITS) if (actual.round(n) == actual).all()), None)
    fits = np.isclose(actual, exact, rtol=1e-6, atol=0 if digits is None else 0.501 / 10**digits)
    if _too_few(fits):
        row = fits.argmin()
        raise InputError(
            f"{quote(name)} is not {formula} in {(~fits).sum():,} of {len(fits):,} rows. Row "
            f"{rows.index[row]} holds {actual[row]:.8g}, where that gives {exact[row]:.8g}."
        )
    return replace(formula, digits=digits)


def _too_few(fits: Any) -> bool:
    return bool(fits.sum() < SHARE_THAT_FITS * len(fits))

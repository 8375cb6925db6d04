"""The one error that users are expected to mend, and the checks that several inputs share."""

import math
from collections.abc import Collection, Iterable
from numbers import Real
from typing import Any


class InputError(ValueError):
    """Something that you can mend is wrong with the data, graph, rules or settings.

    It is a `ValueError`, and its message names the column, row, edge or rule.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd
    >>> try:
    ...     ceils.fit(pd.DataFrame({"pay": [1]}), nx.DiGraph(), target="loan", desired="yes")
    ... except ceils.InputError as error:
    ...     print(error)
    The outcome 'loan' is not one of the table's columns: 'pay'.
    """


def quote(value: Any) -> str:
    return repr(str(value)) if isinstance(value, str) else str(value)


def listing(values: Iterable[Any], most: int = 12) -> str:
    quoted = [quote(value) for value in values]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def check_choice(what: str, value: Any, allowed: Collection[str]) -> None:
    if not isinstance(value, str) or value not in allowed:
        raise InputError(f"{what} must be one of {listing(allowed)}; got {quote(value)}.")


def check_number(what: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{what} must be a finite number; got {quote(value)}.")
    return float(value)


def check_positive(what: str, value: Any) -> float:
    if check_number(what, value) <= 0:
        raise InputError(f"{what} must be above 0; got {value}.")
    return float(value)


def check_whole(what: str, value: Any, least: int) -> int:
    if check_number(what, value) < least or value != int(value):
        raise InputError(f"{what} must be a whole number of at least {least}; got {value}.")
    return int(value)

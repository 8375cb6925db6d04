"""Columns that are worked out exactly from others: multiples, ratios, products and sums."""

import contextlib
from collections.abc import Iterator, Mapping

import networkx as nx
import numpy as np
import pandas as pd
from scipy.optimize import nnls

from ceils_core.analysis.guesses.guess import FOLLOWS, Guess
from ceils_core.errors import InputError
from ceils_core.table.columns import Column
from ceils_core.table.expression import quoted
from ceils_core.table.formula import MOST_DIGITS, Formula, checked_formula, operands
from ceils_core.types import Floats, Mask

FACTORS = {1: "{}", 100: "100 * {}", 12: "12 * {}", 1200: "1200 * {}", 0.01: "{} / 100"}
TRIAL_ROWS = 24
MOST_TRIALS = 20
FEWEST_VALUES = 5


def formula_guesses(
    amounts: pd.DataFrame, data: pd.DataFrame, columns: Mapping[str, Column]
) -> Iterator[Guess]:
    """Each is spotted in a few rows and then checked in all of `data`.

    A relation can be solved for any of its columns, so it goes to the one that is unrounded, or
    else to the last.
    """
    uses, relations = nx.DiGraph(), set()
    last_first = amounts.columns[::-1]
    likeliest = sorted(last_first, key=lambda x: _digits(amounts[x].dropna()) < 5)
    telling = {name: _telling_rows(amounts, name) for name in likeliest}
    for spot in (_multiples, _sums, _ratios_and_products):
        for name, rows in telling.items():
            if rows is None or (name in uses and uses.in_degree(name)):
                continue
            others = rows.drop(
                columns=[name, *(nx.descendants(uses, name) if name in uses else ())]
            )
            with np.errstate(all="ignore"):
                texts = list(spot(rows[name].to_numpy(), others))[:MOST_TRIALS]
            for text in texts:
                relation = frozenset((name, *operands(Formula(text), rows)))
                if relation not in relations and (
                    formula := _checked(text, name, rows, data, columns)
                ):
                    relations.add(relation)
                    names, rules = (name, *operands(formula, rows)), {name: FOLLOWS}
                    uses.add_edges_from((x, name) for x in names[1:])
                    yield Guess("formula", names, f"exactly {text}", formula=formula, rules=rules)
                    break


def _telling_rows(amounts: pd.DataFrame, name: str) -> pd.DataFrame | None:
    """A column that is nearly always 0 would match any small ratio, so those rows don't count."""
    cells = amounts[name].head(3000).dropna()
    if cells.nunique() < FEWEST_VALUES:
        return None
    rows = cells.index[cells != cells.mode().iloc[0]][:300]
    return amounts.loc[rows] if len(rows) >= TRIAL_ROWS else None


def _checked(
    text: str, name: str, rows: pd.DataFrame, data: pd.DataFrame, columns: Mapping[str, Column]
) -> Formula | None:
    formula = Formula(text)
    if len(rows[operands(formula, rows)].dropna()) >= TRIAL_ROWS:
        with contextlib.suppress(InputError):
            checked_formula(formula, rows, name, {})
            return checked_formula(formula, data, name, columns)
    return None


def _multiples(actual: Floats, others: pd.DataFrame) -> Iterator[str]:
    for name, cells in others.items():
        factors = actual / cells.to_numpy()
        factors = factors[np.isfinite(factors)]
        if len(factors) < TRIAL_ROWS or not (factor := np.median(factors)):
            continue
        if abs(factor) < 1 and _fits(actual, cells.to_numpy() / np.rint(1 / factor)):
            yield f"{quoted(name)} / {round(1 / factor)}"
        elif _fits(actual, cells.to_numpy() * float(f"{factor:.3g}")):
            yield quoted(name) if factor == 1 else f"{float(f'{factor:.3g}'):g} * {quoted(name)}"


def _sums(actual: Floats, others: pd.DataFrame) -> Iterator[str]:
    others = others.loc[:, others.notna().mean() > 0.9]
    complete = others.notna().all(axis=1).to_numpy()
    if others.shape[1] > 1 and complete.sum() > others.shape[1]:
        weights = nnls(others[complete].to_numpy(), actual[complete], maxiter=10_000)[0]
        terms = others.loc[:, np.abs(weights - 1) < 0.05]
        if terms.shape[1] > 1 and _fits(actual, terms.to_numpy().sum(axis=1)):
            yield " + ".join(map(quoted, terms))


def _ratios_and_products(actual: Floats, others: pd.DataFrame) -> Iterator[str]:
    yield from _of_two(actual, others, np.divide, "/")
    yield from _of_two(actual, others, np.multiply, "*")


def _of_two(actual: Floats, others: pd.DataFrame, operation: np.ufunc, sign: str) -> Iterator[str]:
    values = others.to_numpy()[: 2 * TRIAL_ROWS].T
    results = operation(values[:, None], values[None, :])
    for factor, form in FACTORS.items():
        for left, right in np.argwhere(_fits(actual, factor * results)):
            if left != right:
                yield form.format(f" {sign} ".join(map(quoted, others.columns[[left, right]])))


def _fits(actual: Floats, results: Floats) -> Mask:
    """Along the last axis, whether nearly all known results round to the column's values."""
    digits, actual = _digits(actual), actual[: results.shape[-1]]
    close = np.abs(results - actual) <= 0.501 / 10**digits + 1e-6 * np.abs(actual)
    return close.sum(axis=-1) >= np.maximum(0.9 * np.isfinite(results).sum(axis=-1), FEWEST_VALUES)


def _digits(values: Floats) -> int:
    return next((n for n in range(MOST_DIGITS) if (values.round(n) == values).all()), MOST_DIGITS)

"""Constraints as users state them: a condition's text, or a `Together`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from ceils_core.errors import InputError
from ceils_core.recourse.constraints.condition import read_condition
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.together import Together, read_group
from ceils_core.table import expression
from ceils_core.table.columns import Feature
from ceils_core.table.names import match

Stated: TypeAlias = str | Together


def as_list(constraints: Any, *kinds: type) -> list[Any]:
    """The argument `constraints`, which may also hold these `kinds`."""
    allowed = (str, Together, *kinds)
    is_list = isinstance(constraints, Sequence) and not isinstance(constraints, str)
    if not is_list or not all(isinstance(x, allowed) for x in constraints):
        raise InputError(
            f"constraints must be a list of conditions and Together groups; got {constraints!r}."
        )
    return list(constraints)


def read_stated(
    stated: Stated, features: Sequence[Feature], data: pd.DataFrame
) -> Sequence[Constraint]:
    if isinstance(stated, Together):
        return [read_group(stated, features, data)]
    return read_condition(stated, features)


def names_of(stated: Stated) -> Sequence[str]:
    return stated.columns if isinstance(stated, Together) else expression.names_in(stated)


def without_columns(stated: Stated, gone: Collection[str]) -> Stated | None:
    """What is left of it. The rest of a group still belong together, but a condition is idle."""
    names = names_of(stated)
    kept = [place for place, name in enumerate(names) if str(name) not in gone]
    if len(kept) == len(names):
        return stated
    if not isinstance(stated, Together) or len(kept) < 2:
        return None
    listed = stated.combinations and [[line[k] for k in kept] for line in stated.combinations]
    return Together([names[k] for k in kept], listed)


def renamed(stated: Stated, names: Mapping[str, str]) -> Stated:
    if isinstance(stated, Together):
        return replace(stated, columns=[names.get(x, x) for x in stated.columns])
    return expression.renamed(stated, names)


def spelled(stated: Stated, features: Iterable[str]) -> Stated:
    """With each name exactly as its feature has it, so that later edits can follow it."""
    features = list(features)
    return renamed(stated, {x: match(x, features, "", "") for x in names_of(stated)})

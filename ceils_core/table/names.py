"""Matching what a user typed to a column or a label, when there is no doubt which is meant."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ceils_core.errors import InputError, listing, quote


def match(wanted: Any, known: Iterable[Any], what: str, among: str) -> Any:
    """The item of `known` that equals `wanted`, or the only one that is written like it."""
    items = list(known)
    found = [item for item in items if wanted is not pd.NA and item == wanted] or [
        item for item in items if spelling(item) == spelling(wanted)
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{what} {quote(wanted)} could mean any of {listing(found)}.")
    raise InputError(f"{what} {quote(wanted)} is not one of {among}: {listing(items)}.")


def match_all(wanted: Iterable[Any], known: Iterable[Any], what: str, among: str) -> dict[Any, Any]:
    """Match each wanted name to an item of its own."""
    items = list(known)
    wanted_by_item: dict[Any, Any] = {}
    for name in wanted:
        item = match(name, items, what, among)
        if item in wanted_by_item:
            both = f"{quote(wanted_by_item[item])} and {quote(name)}"
            raise InputError(f"{what} {both} both mean {quote(item)}. Keep one of them.")
        wanted_by_item[item] = name
    return {name: item for item, name in wanted_by_item.items()}


def spelling(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return unicodedata.normalize("NFC", str(value)).strip().casefold()


def words_in(name: Any) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))}

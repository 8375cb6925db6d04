"""What a column holds, and which of its values need mending before anything is fitted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ceils_core.errors import listing
from ceils_core.table.columns import MAX_LEVELS, is_numeric, stray_words
from ceils_core.table.names import words_in
from ceils_core.types import Label

ID_WORDS = {"id", "idx", "index", "key", "uuid"}
UNKNOWN = {"na", "n/a", "#n/a", "nan", "null", "unknown", "missing", "?", "??", "-", "--", "."}
DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ]\d\d(\d\d)?"
    r"|[a-z]{3,9}\.? \d\d?, \d{4})([T ]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Flag:
    """`recodes` would mend it, with None for a blank. `found` names the values in question."""

    column: str
    kind: Literal["stray", "missing", "spelling"]
    found: str
    recodes: Mapping[Label, Label]


def column_flags(cells: pd.Series) -> Iterator[Flag]:
    if cells.dtype.kind != "O" or holds_dates(cells):
        return
    name, counts = cells.name, cells.value_counts()
    counts = counts[counts > 0]
    if strays := list(stray_words(cells)):
        yield Flag(name, "stray", _where(counts[strays]), dict.fromkeys(strays))
        return
    if words := [x for x in counts.index[:MAX_LEVELS] if str(x).casefold() in UNKNOWN]:
        yield Flag(name, "missing", _where(counts[words]), dict.fromkeys(words))
    if not holds_numbers(cells) and (merges := _spelling_variants(counts)):
        odd, commonest = next(iter(merges.items()))
        yield Flag(name, "spelling", listing([commonest, odd]), merges)


def is_id(cells: pd.Series) -> bool:
    """It tells rows apart, and is text, is named as an id, or counts up."""
    if not cells.head(1000).is_unique or not cells.is_unique or cells.hasnans or holds_dates(cells):
        return False
    counts_up = cells.dtype.kind == "i" and (cells.diff().iloc[1:] == 1).all()
    if holds_numbers(cells):
        return bool(counts_up or words_in(cells.name) & ID_WORDS)
    return bool(cells.head(1000).astype(str).str.count(" ").median() < 3)


def holds_dates(cells: pd.Series) -> bool:
    if cells.dtype.kind != "O":
        return cells.dtype.kind in "mM"
    texts = cells.head(5000).dropna().head(200)
    return len(texts) > 0 and sum(bool(DATE.fullmatch(str(x))) for x in texts) > 0.9 * len(texts)


def holds_numbers(cells: pd.Series) -> bool:
    """With stray words too, so that the column stays in view with the flag that names them."""
    return is_numeric(cells) or len(stray_words(cells)) > 0


def _where(counts: pd.Series) -> str:
    rows = int(counts.sum())
    return f"{listing(counts.index, 5)} in {rows:,} row{'s' * (rows != 1)}"


def _spelling_variants(counts: pd.Series) -> dict[Label, Label]:
    """Each odd spelling with its commonest one, if few enough for a category then remain."""
    commonest: dict[str, Label] = {}
    labels = counts.index[: 10 * MAX_LEVELS]
    merged = {x: commonest.setdefault("".join(str(x).split()).casefold(), x) for x in labels}
    fits = len(commonest) <= MAX_LEVELS and len(labels) == len(counts)
    return {odd: label for odd, label in merged.items() if odd != label and fits}

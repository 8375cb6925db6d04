"""What in a table deserves a second look before anything is fitted on it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ceils_core.errors import listing, quote
from ceils_core.table.columns import MAX_LEVELS, is_numeric, stray_words
from ceils_core.table.names import words_in
from ceils_core.types import Floats, Label

ID_WORDS = {"id", "idx", "index", "key", "uuid"}
UNKNOWN = {"na", "n/a", "#n/a", "nan", "null", "unknown", "missing", "?", "??", "-", "--", "."}
NINES = re.compile(r"-?9+[789]?|-1")
DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?|\d\d?[- ][a-z]{3,9}[- ]\d\d(\d\d)?"
    r"|[a-z]{3,9}\.? \d\d?, \d{4})([T ]\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
SAMPLE_ROWS = 20_000
LEAK_STRENGTH = 0.98  # A rank correlation, or for labels twice the AUC less 1.


@dataclass(frozen=True)
class Flag:
    """`recodes` would mend it, with None for a blank. Without any, leaving the column out would."""

    column: str
    kind: str
    message: str
    recodes: Mapping[Label, Label] = field(default_factory=dict)


def column_flags(cells: pd.Series) -> list[Flag]:
    name, counts = cells.name, cells.value_counts()
    counts = counts[counts > 0]
    if len(counts) < 2:
        how = f"holds {quote(counts.index[0])} in every row" if len(counts) else "is empty"
        return [Flag(name, "constant", f"{how}, so it tells the model nothing.")]
    if holds_dates(cells):
        return [Flag(name, "date", "holds dates. A model needs a number instead, such as an age.")]
    if is_id(cells):
        return [Flag(name, "id", "is different in every row, like an id.")]
    if (
        not holds_numbers(cells)
        and len(counts) > MAX_LEVELS
        and not _spelling_variants(counts, MAX_LEVELS)
    ):
        return [Flag(name, "text", f"has {len(counts):,} different texts, like free text.")]
    return list(_value_flags(cells, counts))


def leak_flags(data: pd.DataFrame, features: tuple[str, ...], outcome: Floats) -> list[Flag]:
    """Features that alone all but settle the outcome, which is NaN where it is unknown."""
    rows = np.flatnonzero(~np.isnan(outcome))
    rows = np.random.default_rng(0).permutation(rows)[:SAMPLE_ROWS]
    truth = pd.Series(outcome[rows])
    message = "all but gives the outcome away. Leave it out if it is only known afterwards."
    return [
        Flag(name, "leak", message)
        for name in features
        if _predictive_strength(data[name].iloc[rows].reset_index(drop=True), truth) > LEAK_STRENGTH
    ]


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


def _value_flags(cells: pd.Series, counts: pd.Series) -> Iterator[Flag]:
    name = cells.name
    if len(strays := stray_words(cells)):
        codes, doubt = list(strays), "among its numbers"
    elif is_numeric(cells):
        codes, doubt = _missing_codes(counts.index.sort_values()), "which may stand for missing"
    else:
        codes = [value for value in counts.index if str(value).casefold() in UNKNOWN]
        doubt = "which may stand for missing"
    if codes:
        rows = int(counts[counts.index.isin(codes)].sum())
        shown = listing([int(x) if isinstance(x, float) else x for x in codes], 5)
        where = f"in {rows:,} row{'s' * (rows != 1)}"
        yield Flag(name, "missing", f"has {shown} {where}, {doubt}.", dict.fromkeys(codes))
    if not holds_numbers(cells) and (merges := _spelling_variants(counts, len(counts))):
        odd, commonest = next(iter(merges.items()))
        message = f"has labels that differ only in case or spacing: {listing([commonest, odd])}."
        yield Flag(name, "spelling", message, merges)


def _missing_codes(values: pd.Index) -> list[Label]:
    """An extreme such as -1, -9 or 999 that stands apart from all other values."""
    if len(values) < 3:
        return []
    low, high, inner = values[0], values[-1], values[1:-1]
    symmetric = len(values) <= 3 and low == -high  # As in a scale of -1, 0 and 1.
    apart = {
        low: (low < 0 <= values[1] and not symmetric)
        or values[1] - low > values[-1] - values[1] > 0,
        high: high > 90 and high - inner[-1] > (inner[-1] - inner[0]) / 2,
    }
    return [x for x, alone in apart.items() if alone and NINES.fullmatch(f"{x:.12g}")]


def _spelling_variants(counts: pd.Series, most_levels: int) -> dict[Label, Label]:
    """Each odd spelling with its commonest one, if no more than `most_levels` then remain."""
    commonest: dict[str, Label] = {}
    labels = counts.index[: 10 * MAX_LEVELS]
    merged = {x: commonest.setdefault("".join(str(x).split()).casefold(), x) for x in labels}
    fits = len(commonest) <= most_levels and len(labels) == len(counts)
    return {odd: label for odd, label in merged.items() if odd != label and fits}


def _predictive_strength(cells: pd.Series, truth: pd.Series) -> float:
    guesses = []
    if cells.nunique() <= MAX_LEVELS:
        # Each half is predicted from the other, so that rare levels can't seem to know.
        levels, half = pd.Series(pd.factorize(cells)[0]), truth.index % 2 == 0
        means = [truth[part].groupby(levels[part]).mean() for part in (half, ~half)]
        guesses.append(levels.map(means[1]).where(half, levels.map(means[0])).fillna(truth.mean()))
    if is_numeric(cells) and cells.notna().mean() > 0.5:
        guesses.append(cells.astype(float))
    return max((_rank_correlation(guess, truth) for guess in guesses), default=0.0)


def _rank_correlation(guess: pd.Series, truth: pd.Series) -> float:
    """Spearman's, or the rank-biserial for two labels, without its sign."""
    ranks, truth = guess.dropna().rank(), truth[guess.notna()]
    if len(truth) < 20 or ranks.nunique() < 2 or truth.nunique() < 2:
        return 0.0
    if truth.nunique() > 2:
        return abs(float(ranks.corr(truth.rank())))
    means = ranks.groupby(truth).mean()
    return abs(float(2 * (means.iloc[1] - means.iloc[0]) / len(ranks)))

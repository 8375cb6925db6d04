"""Which of a LightGBM model's inputs each of its lists of levels belongs to.

The file lists the levels of the columns that were pandas categories, in order but without their
names. Those need not be the inputs that it splits as categories: an ordered category is split as
a number, and a column of codes can be declared a category. So the lists are lined up with the
values that each input had in training.
"""

from typing import Any

import numpy as np

from ceils_core.errors import InputError, listing
from ceils_core.models.forest import check_limit
from ceils_core.types import Floats, Label

MAX_LISTS = 500
# How well a list fits an input. One that is split as a category outweighs all other signs.
IMPOSSIBLE, POSSIBLE, SAME_RANGE, CATEGORY = -np.inf, 0.0, 1.0, MAX_LISTS + 1.0


def assign_levels(
    lists: list[list[Any]], spans: dict[str, str], declared: set[int]
) -> dict[str, tuple[Label, ...]]:
    """`spans` has each input's feature_infos: "[low:high]", codes between colons, or "none".

    `declared` has the places of the inputs that the training parameters call categories.
    """
    if not lists:
        return {}
    check_limit(len(lists), MAX_LISTS, "categories")
    if not all(isinstance(x, list) and all(np.isscalar(level) for level in x) for x in lists):
        raise InputError("its pandas_categorical is damaged. Save the model again.")
    sizes = np.array([len(levels) for levels in lists])
    fits = np.column_stack([_fit(span, sizes) for span in spans.values()])
    fits[:, [j for j, span in enumerate(spans.values()) if span == "none" and j in declared]] = (
        CATEGORY
    )
    totals = _totals(fits)
    if totals.max() == IMPOSSIBLE:
        raise InputError("its pandas_categorical doesn't match its inputs. Save the model again.")
    best = totals == totals.max()
    # Words at the wrong input are refused when a table is scored, and 0, 1, 2 are their own codes.
    # Other numbers would go wrong in silence, so any input that fits them well is a rival.
    is_risky = np.array([[_could_mislead(levels)] for levels in lists])
    rivals = _totals(np.where(best | (is_risky & (fits > POSSIBLE)), fits, IMPOSSIBLE))

    names, assigned = np.array(list(spans), dtype=object), {}
    for levels, likely in zip(lists, rivals > IMPOSSIBLE, strict=True):
        owners = names[likely].tolist()
        if len(owners) == 1:
            assigned[owners[0]] = tuple(levels)
        elif any(spans[owner] != "none" for owner in owners):
            raise InputError(
                f"the file doesn't say which of {listing(owners)} has the levels "
                f"{listing(levels)}. Train it with text in unordered categories, or pass the "
                "model itself to ceils.fit in Python."
            )
    return assigned


def _could_mislead(levels: list[Any]) -> bool:
    return not any(isinstance(x, str) for x in levels) and levels != list(range(len(levels)))


def _totals(fits: Floats) -> Floats:
    """For each list and input, the fit of the best line-up that pairs them."""
    return _best_before(fits) + fits + _best_before(fits[::-1, ::-1])[::-1, ::-1]


def _fit(span: str, sizes: Any) -> Floats:
    """How well lists of these sizes fit an input."""
    if span == "none":
        return np.full(len(sizes), POSSIBLE)
    if not span.startswith("["):
        return np.where(max(map(int, span.split(":"))) < sizes, CATEGORY, IMPOSSIBLE)
    low, high = map(float, span[1:-1].split(":"))
    if low < 0 or not (low.is_integer() and high.is_integer()):
        return np.full(len(sizes), IMPOSSIBLE)
    is_same = (low == 0) & (high == sizes - 1)
    return np.select([is_same, high < sizes], [SAME_RANGE, POSSIBLE], IMPOSSIBLE)


def _best_before(fits: Floats) -> Floats:
    """For each list and input, the best fit of the earlier lists to the earlier inputs."""
    best = np.full(fits.shape, IMPOSSIBLE)
    best[0] = 0
    for place in range(1, len(fits)):
        best[place, 1:] = np.maximum.accumulate(best[place - 1] + fits[place - 1])[:-1]
    return best

"""Columns that can't be features: ids, constants, dates and free text."""

import pandas as pd

from ceils_core.analysis.flags import holds_dates, holds_numbers, is_id
from ceils_core.analysis.guesses.evidence import says
from ceils_core.analysis.guesses.guess import Guess
from ceils_core.table.columns import MAX_LEVELS

ID = r"id$|^id|uuid|(customer|client|employee|account|row|case|phone) (number|num|no)$"


def unused_guess(cells: pd.Series) -> Guess | None:
    if (distinct := cells.nunique()) < 2:
        reason = "never varies"
    elif holds_dates(cells):
        reason = "dates, where a model needs a number such as an age"
    elif distinct > MAX_LEVELS and not holds_numbers(cells):
        reason = "an id" if is_id(cells) else "free text"
    elif is_id(cells) or (distinct > MAX_LEVELS and says(cells.name, ID)):
        reason = "an id"
    else:
        return None
    return Guess("unused", (cells.name,), reason, leaves_out=True)

"""A plan month by month."""

import numpy as np
import pandas as pd

from ceils_core.recourse.problem import Problem
from ceils_core.table.encoding import decode
from ceils_core.table.steps import steps_within
from ceils_core.types import Floats


def timeline(problem: Problem, actions: Floats) -> pd.DataFrame:
    """For one row and its one line of actions. Month 0 is the row as it is."""
    room, timing = problem.room, problem.room.timing
    length = int(timing.months(actions).item())
    months = np.arange(max(length, 1) + 1)
    rows, shares = np.zeros(len(months), dtype=np.intp), months[:, None] / max(length, 1)
    # An action with no pace is done at once, and a level is reached only at the end.
    shares = np.where(np.isfinite(timing.paces), shares, months[:, None] > 0)
    spread = np.sign(actions) * steps_within(np.abs(actions) * shares, room.steps) * room.steps
    spread = np.where(shares == 1, actions, np.where(timing.sets_level, 0.0, spread))
    for group in room.groups:  # Half a move would be a combination that doesn't exist.
        spread[:, group.positions] *= shares[:, group.positions].min(axis=1, keepdims=True) == 1
    spread = room.with_clocks(rows, spread * ~timing.is_clock, months.astype(float))
    spread[-1] = actions[0]
    shown = slice(None) if length else slice(1, None)
    values = problem.propagator.propagate(rows, spread).values[shown]
    rows, index = rows[shown], pd.RangeIndex(length + 1, name="month")
    like = problem.rows.iloc[rows].set_axis(index)
    table = decode(problem.features, room.with_blanks(rows, values), like)
    name = "model score" if "score" in table else "score"
    return table.assign(**{name: problem.measure(rows, values)[0]})

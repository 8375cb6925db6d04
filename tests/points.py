"""A scorecard with too many actions to try them all, whose verdicts arithmetic gives."""

from dataclasses import replace

import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_core.project.table import Table
from tests.dashboard import go, start
from tests.helpers import graph_of

WEIGHTS = {"a": 7, "b": 11, "c": 13, "d": 17, "e": 19}
TOP, CAP, NEEDED = 59, 12, 2800.5
CAPPED = dict.fromkeys(WEIGHTS, ceils.Rule(max_increase=CAP))


def points_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, TOP + 1, (200, 5)), columns=list(WEIGHTS))
    table.loc[198:] = [[0] * 5, [TOP] * 5]
    return table.assign(y=table @ pd.Series(WEIGHTS), town=random.choice(["<b>x</b>", "z"], 200))


def points_explainer():
    data, goal = points_table().drop(columns="town"), ceils.AtLeast(NEEDED)
    return ceils.fit(data, graph_of(WEIGHTS), target="y", desired=goal, model="logistic")


def best_points(rows, free=None):
    """With every feature raised as far as it may go, and the one that is `free` to the top."""
    caps = {name: TOP if name == free else CAP for name in WEIGHTS}
    return sum(np.minimum(rows[x] + caps[x], TOP) * weight for x, weight in WEIGHTS.items())


def open_points(page, rows=200, **changes):
    """The dashboard on this scorecard, under the caps."""
    app, project = start(), points_explainer()._project
    table = Table(points_table().tail(rows).reset_index(drop=True))
    app.session_state["project"] = replace(
        project, **{"table": table, "rules": CAPPED, "confirmed": frozenset(WEIGHTS), **changes}
    )
    return go(app, page)

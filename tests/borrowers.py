"""A small project with clocks, a pace, a group, a code, a fact and a policy and simple sums."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.project.presentation import context_of
from ceils_core.project.table import Table
from tests.dashboard import go, start
from tests.helpers import graph_of

HOMES = ["owns", "rents", "lodges"]
POLICY = "debt >= 1000"
RULES = {
    "debt": Rule("decrease_only", pace=300),
    "since late": Rule("clock", pace=1),
    "age": Rule("clock", pace=1 / 12),
    "cards": Rule("increase_only", effort=100),
    "paid": Rule("increase_only", effort=100),
    **dict.fromkeys(HOMES, Rule(effort=100)),
}
COLUMNS = ["debt", "since late", "age", "cards", "paid", *HOMES]
# Row 0 is 36 points short: nine months of 3 for the debt and 1 for the clock. Row 1 was never
# late, row 2 is approved, and row 3 has no score.
FIRST_ROWS = [
    (4000, 4, 30, 2, 2, 0, 1, 0),
    (900, -7, 30, 2, 2, 0, 1, 0),
    (0, 60, 70, 5, 0, 1, 0, 0),
    (np.nan, 4, 30, 2, 2, 0, 1, 0),
]


def points(rows):
    return rows["since late"].clip(lower=0) - rows["debt"] / 100 + 10 * rows["owns"]


@functools.cache
def _fitted():
    random, count = np.random.default_rng(0), 120
    cards, home = random.integers(0, 6, count), random.integers(0, 3, count)
    drawn = [
        random.integers(0, 60, count) * 100,
        random.integers(0, 60, count),
        random.integers(20, 70, count),
        cards,
        random.integers(0, cards + 1),
        *np.eye(3, dtype=int)[home].T,
    ]
    data = pd.DataFrame([*FIRST_ROWS, *zip(*drawn, strict=True)], columns=COLUMNS)
    explainer = ceils.fit(
        data,
        graph_of(COLUMNS),
        desired=ceils.AtLeast(0),
        model=points,
        columns={"since late": ceils.Column(special=[-7])},
        constraints=["paid <= cards", ceils.Together(HOMES)],
    )
    return explainer._project, explainer._fit


def borrowers(rules=None, **changes):
    """The project and its fit. `rules` are laid over the usual ones."""
    project, fit = _fitted()
    usual = {"horizon": 24, "confirmed": frozenset(COLUMNS), "about_people": True}
    return replace(project, rules=RULES | (rules or {}), **usual | changes), fit


def borrower(position=0, rules=None, **changes):
    """A context, and one row."""
    project, fit = borrowers(rules, **changes)
    return context_of(project, fit), project.data.iloc[[position]]


def open_borrowers(page, rules=None, row=0, **changes):
    app = start()
    app.session_state["project"] = borrowers(rules, **changes)[0]
    go(app, page)
    if page == "explain":
        app.text_input(key="row search").set_value(str(row)).run()
    return app


def saveable_borrowers(**changes):
    """With a line in place of the function, which no file can hold."""
    project, _ = borrowers(**changes)
    table = Table(project.data.assign(points=points(project.data)))
    project = replace(project, table=table, target="points", model="logistic")
    return project, project.fit()

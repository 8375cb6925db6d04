"""Scores, what-ifs and plans for fitted models (the paper's algorithm 2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, check_whole, quote
from ceils_core.models.fit import Fit
from ceils_core.recourse.actions import align, encode_actions
from ceils_core.recourse.alternatives import alternatives
from ceils_core.recourse.constraints.rules import Rules
from ceils_core.recourse.costs import make_cost
from ceils_core.recourse.engines import Engine, make_engine
from ceils_core.recourse.gate import audit
from ceils_core.recourse.imported_counterfactuals import encode_counterfactuals
from ceils_core.recourse.request import Request
from ceils_core.recourse.result import Result
from ceils_core.recourse.solving import check_workers, solve_all
from ceils_core.recourse.uncertainty.robustness import robustness
from ceils_core.recourse.uncertainty.worlds import check_holds
from ceils_core.recourse.way_out import WayOut, way_out
from ceils_core.recourse.what_if import what_if
from ceils_core.table.encoding import check_columns, encode
from ceils_core.types import Floats, Label, Progress

SPACES = ("latent", "feature")
CHUNK_CELLS = 2000  # Rows times features searched at once, which bounds the memory used.
ROBUST_CHUNK = 10  # Each of these rows is searched in many worlds.
MOST_ALTERNATIVES = 5
NONE_GIVEN = "No counterfactual was given for this row."
FALLS_SHORT = "The counterfactual given does not reach the goal."


@dataclass(frozen=True)
class Usual:
    """What an explainer does unless told otherwise. One from a project file has the project's."""

    rules: Rules | None = None
    cost: str = "l1"
    margin: float = 0.0
    max_actions: int | None = None
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows


class BaseExplainer:
    """A decision model and the causal model around it. `ceils.Explainer` adds their project."""

    def __init__(self, fit: Fit, usual: Usual | None = None) -> None:
        self._fit = fit
        self._usual = usual or Usual()

    @property
    def features(self) -> list[str]:
        return list(self._fit.causal.positions)

    @property
    def rows_left_out(self) -> int:
        """How many rows of the data were not learned from, for a blank."""
        return self._fit.rows_left_out

    def __repr__(self) -> str:
        return (
            f"<Explainer of {quote(self._fit.target)} on {len(self.features)} features: "
            f"{len(self._fit.used):,} rows used, {self.rows_left_out:,} left out>"
        )

    def score(self, rows: pd.DataFrame) -> pd.Series:
        """The desired label's probability, or the predicted number; NaN for an unusable row."""
        rows, values = self._read(rows)
        return pd.Series(self._fit.scores(rows, values), index=rows.index, name="score")

    def simulate(
        self, rows: pd.DataFrame, actions: pd.DataFrame, rules: Rules | None = None
    ) -> pd.DataFrame:
        """The features that the rows would have after `actions`, knock-on effects included."""
        rules = self._usual.rules if rules is None else rules
        return what_if(self._fit, self._usual.prepare(as_table(rows)), actions, rules)[0]

    def explain(
        self,
        rows: pd.DataFrame,
        rules: Rules | None = None,
        *,
        engine: str | Engine = "native",
        space: str = "latent",
        cost: str | None = None,
        margin: float | None = None,
        max_actions: int | None = None,
        holds: float | None = None,
        desired: Label = None,
        jobs: int = 1,
        cluster: str | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Find each row's cheapest plan that obeys `rules` and clears the goal by `margin`."""
        check_choice("space", space, SPACES)
        check_workers(jobs, cluster)
        search = make_engine(engine, self._fit.seed, space)
        request = self._request(rows, rules, desired, cost, margin, max_actions, holds, space)
        plans, pending = request.blank_plans(), request.pending
        size = max(1, CHUNK_CELLS // len(self.features)) if holds is None else ROBUST_CHUNK
        size = getattr(search, "rows_at_once", size)
        chunks = [pending[start : start + size] for start in range(0, len(pending), size)]
        if engine == "vae":  # Each worker would train a generator of its own.
            jobs, cluster = 1, None
        jobs = jobs if len(chunks) > 1 else 1
        answers, done = solve_all(search, map(request.pose, chunks), jobs, cluster), 0
        for chunk, solved in zip(chunks, answers, strict=True):
            note = getattr(search, "note", "")
            plans.record(chunk, solved.checked, request.cost, solved.why_not, note)
            plans.exhaustive[chunk], done = solved.exhaustive, done + len(chunk)
            if progress:
                progress(done / len(pending), f"Explained {done:,} of {len(pending):,} rows")
        return plans.result(space)

    def alternatives(
        self,
        row: pd.DataFrame | pd.Series,
        rules: Rules | None = None,
        *,
        count: int = MOST_ALTERNATIVES,
        cost: str | None = None,
        margin: float | None = None,
        max_actions: int | None = None,
        holds: float | None = None,
        desired: Label = None,
    ) -> Result:
        """Up to `count` plans for one row that act on different features, the cheapest first."""
        if check_whole("count", count, 1) > MOST_ALTERNATIVES:
            raise InputError(f"count can be at most {MOST_ALTERNATIVES}; got {count}.")
        request = self._request(_one_row(row), rules, desired, cost, margin, max_actions, holds)
        return alternatives(request, int(count))

    def way_out(
        self,
        row: pd.DataFrame | pd.Series,
        rules: Rules | None = None,
        *,
        cost: str | None = None,
        margin: float | None = None,
        max_actions: int | None = None,
        desired: Label = None,
    ) -> WayOut:
        """How close a row with no plan can get, and the smallest change of rules that gives one."""
        rules = self._usual.rules if rules is None else rules
        request = self._request(_one_row(row), rules, desired, cost, margin, max_actions)
        return way_out(request, rules)

    def robustness(
        self,
        rows: pd.DataFrame,
        actions: pd.DataFrame,
        rules: Rules | None = None,
        *,
        desired: Label = None,
    ) -> pd.DataFrame:
        """How well these actions stand up to doubt. One row may be given with its alternatives."""
        request, actions = self._request(rows, rules, desired), as_table(actions, "actions")
        if len(request.rows) == 1:
            request = request.repeated(actions.index)
        features, index = self._fit.causal.features, request.rows.index
        shifts = encode_actions(features, request.limits, actions, index)
        return robustness(request, shifts, align(actions, index).notna().any(axis=1).to_numpy())

    def ex_post(
        self,
        rows: pd.DataFrame,
        counterfactuals: pd.DataFrame,
        rules: Rules | None = None,
        *,
        cost: str | None = None,
        desired: Label = None,
    ) -> Result:
        """The actions that would lead to another tool's counterfactuals, and the rules broken."""
        request = self._request(rows, rules, desired, cost, 0.0, space="feature")
        plans, pending = request.blank_plans(), request.pending
        given = as_table(counterfactuals, "counterfactuals")
        values = encode_counterfactuals(plans.features, given, plans.factual)[pending]
        if len(pending):
            why_not = np.where(np.isnan(values).any(axis=1), NONE_GIVEN, FALLS_SHORT).tolist()
            plans.record(pending, audit(request.pose(pending), values), request.cost, why_not)
        return plans.result("feature")

    def _request(
        self,
        rows: pd.DataFrame,
        rules: Rules | None,
        desired: Label,
        cost: str | None = None,
        margin: float | None = None,
        max_actions: int | None = None,
        holds: float | None = None,
        space: str = "latent",
    ) -> Request:
        fit, features, usual = self._fit, self._fit.causal.features, self._usual
        margin = usual.margin if margin is None else margin
        limits = fit.limits(usual.rules if rules is None else rules)
        costs = make_cost(usual.cost if cost is None else cost, features, limits)
        cap = (usual.max_actions or len(features)) if max_actions is None else max_actions
        cap = check_whole("max_actions", cap, 1)
        check_holds(holds)
        if holds is not None and space != "latent":
            raise InputError("holds needs space='latent': in feature space nothing follows.")
        rows, values = self._read(rows)
        scores = fit.scores(rows, values)
        goal, sides = fit.goal.aim(desired, scores, fit.target)
        goal.check_margin(margin, sides)
        return Request(
            fit, rows, values, scores, goal, sides, limits, costs, margin, cap, holds, space
        )

    def _read(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
        rows = self._usual.prepare(as_table(rows))
        check_columns(rows, self._fit.model.other_columns)
        return rows, encode(self._fit.causal.features, rows)


def as_table(rows: pd.DataFrame | pd.Series, what: str = "rows") -> pd.DataFrame:
    if isinstance(rows, pd.Series):
        return rows.to_frame().T.infer_objects()
    if not isinstance(rows, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame; got {type(rows).__name__}.")
    return rows


def _one_row(row: pd.DataFrame | pd.Series) -> pd.DataFrame:
    if len(row := as_table(row, "row")) != 1:
        raise InputError(f"Give one row, such as data.iloc[[0]]; got {len(row):,}.")
    return row

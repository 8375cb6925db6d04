"""Scores, what-ifs and plans for fitted models (the paper's algorithm 2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, check_whole, quote
from ceils_core.models.decision import other_inputs
from ceils_core.recourse.costs import make_cost
from ceils_core.recourse.engines import Engine, make_engine, propose
from ceils_core.recourse.fit import Fit
from ceils_core.recourse.foreign import encode_counterfactuals
from ceils_core.recourse.gate import audit, gate
from ceils_core.recourse.plans import Plans
from ceils_core.recourse.problem import Problem
from ceils_core.recourse.propagation import World
from ceils_core.recourse.result import Result
from ceils_core.recourse.rules import Rules
from ceils_core.recourse.what_if import what_if
from ceils_core.table.encoding import check_columns, encode
from ceils_core.types import Floats, Indices, Label, Progress

SPACES = ("latent", "feature")
CHUNK_CELLS = 2000  # Rows times features searched at once, which bounds the memory used.
NONE_EXISTS = "Every action that the rules allow was tried, and none reaches the goal."
NONE_FOUND = "The search found no action within the rules that reaches the goal."
TOO_MANY = "The engine's answer changes more features than max_actions allows."
NONE_GIVEN = "No counterfactual was given for this row."
FALLS_SHORT = "The counterfactual given does not reach the goal."


@dataclass(frozen=True)
class Usual:
    """What an explainer does unless told otherwise. One from a project file has the project's."""

    rules: Rules | None = None
    cost: str = "l1"
    margin: float = 0.0
    prepare: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows


class Explainer:
    """A decision model and the causal model around it. `ceils.fit` makes one."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._usual = Usual()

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
        return what_if(self._fit, self._usual.prepare(_as_table(rows)), actions, rules)[0]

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
        desired: Label = None,
        progress: Progress | None = None,
    ) -> Result:
        """Find each row's cheapest plan that obeys `rules` and clears the goal by `margin`."""
        check_choice("space", space, SPACES)
        search = make_engine(engine, self._fit.seed, space)
        plans, pending, pose = self._prepare(rows, rules, space, cost, margin, max_actions, desired)
        size = getattr(search, "rows_at_once", max(1, CHUNK_CELLS // len(self.features)))
        for start in range(0, len(pending), size):
            chunk = pending[start : start + size]
            problem = pose(chunk)
            proposal = propose(search, problem)
            too_many = np.count_nonzero(proposal.actions, axis=1) > problem.max_actions
            why_not = np.select(
                [too_many, proposal.exhaustive], [TOO_MANY, NONE_EXISTS], NONE_FOUND
            )
            checked, note = gate(problem, proposal.actions), getattr(search, "note", "")
            plans.record(chunk, checked, problem.cost, why_not.tolist(), note)
            plans.exhaustive[chunk] = proposal.exhaustive
            if progress:
                done = start + len(chunk)
                progress(done / len(pending), f"Explained {done:,} of {len(pending):,} rows")
        return plans.result(space)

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
        plans, pending, pose = self._prepare(rows, rules, "feature", cost, 0.0, None, desired)
        given = _as_table(counterfactuals, "counterfactuals")
        values = encode_counterfactuals(plans.features, given, plans.factual)
        if len(pending):
            problem, values = pose(pending), values[pending]
            why_not = np.where(np.isnan(values).any(axis=1), NONE_GIVEN, FALLS_SHORT).tolist()
            plans.record(pending, audit(problem, values), problem.cost, why_not)
        return plans.result("feature")

    def _prepare(
        self,
        rows: pd.DataFrame,
        rules: Rules | None,
        space: str,
        cost: str | None,
        margin: float | None,
        max_actions: int | None,
        desired: Label,
    ) -> tuple[Plans, Indices, Callable[[Indices], Problem]]:
        """Blank plans, the rows that need one, and how to pose the problem for some of those."""
        fit, features = self._fit, self._fit.causal.features
        rules = self._usual.rules if rules is None else rules
        margin = self._usual.margin if margin is None else margin
        limits = fit.limits(rules)
        costs = make_cost(self._usual.cost if cost is None else cost, features, limits)
        cap = len(features) if max_actions is None else check_whole("max_actions", max_actions, 1)
        rows, values = self._read(rows)
        scores = self._fit.scores(rows, values)
        goal, sides = fit.goal.aim(desired, scores, fit.target)
        goal.check_margin(margin, sides)

        def pose(chunk: Indices) -> Problem:
            world = causal_world = World(fit.causal, limits, values[chunk])
            if space == "feature":
                world = World(fit.causal.without_edges(), limits, values[chunk])
            return Problem(
                world=world,
                causal_world=causal_world,
                model=fit.model,
                others=other_inputs(fit.model, rows, chunk),
                goal=goal,
                sides=sides[chunk],
                margin=margin,
                cost=costs,
                max_actions=cap,
                examples=fit.examples,
                example_scores=fit.example_scores,
            )

        already = goal.clears(scores, sides)
        plans = Plans(features, rows[self.features].copy(), values, scores, already)
        return plans, np.flatnonzero(~already & ~np.isnan(scores)), pose

    def _read(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Floats]:
        rows = self._usual.prepare(_as_table(rows))
        check_columns(rows, self._fit.model.other_columns)
        return rows, encode(self._fit.causal.features, rows)


def _as_table(rows: pd.DataFrame | pd.Series, what: str = "rows") -> pd.DataFrame:
    if isinstance(rows, pd.Series):
        return rows.to_frame().T.infer_objects()
    if not isinstance(rows, pd.DataFrame):
        raise InputError(f"{what} must be a DataFrame; got {type(rows).__name__}.")
    return rows

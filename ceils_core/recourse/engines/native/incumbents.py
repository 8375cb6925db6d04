"""The moves open to each row, and the cheapest one so far that reaches the goal.

A move has one whole number for each actionable feature: steps up or down or, for an unordered
category, the new level's code plus 1. Batches of moves have the shape (rows, moves, features).
"""

from dataclasses import dataclass

import numpy as np

from ceils_core.recourse.costs import Cost
from ceils_core.recourse.problem import Problem
from ceils_core.table.steps import STEP_DUST
from ceils_core.types import Floats, Indices, Mask

TRIAL_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class Trials:
    """Moves as the rules let them be made, and how they did. Untried ones have a slack of -inf."""

    moves: Floats
    reached: Mask
    slack: Floats

    def best(self, merit: Floats) -> "Trials":
        """Each row's one move with the highest merit."""
        chosen = np.arange(len(merit)), merit.argmax(axis=1)
        return Trials(self.moves[chosen], self.reached[chosen], self.slack[chosen])

    def take(self, rows: Indices | Mask) -> "Trials":
        return Trials(self.moves[rows], self.reached[rows], self.slack[rows])

    def joined(self, other: "Trials") -> "Trials":
        return Trials(
            np.hstack([self.moves, other.moves]),
            np.hstack([self.reached, other.reached]),
            np.hstack([self.slack, other.slack]),
        )


class Board:
    def __init__(self, problem: Problem) -> None:
        world = problem.world
        self.problem = problem
        self.columns = columns = np.flatnonzero(world.actionable)
        self.steps = problem.steps[columns]
        self.sets_level = problem.cost.sets_level[columns]
        self.level_counts = np.array([len(world.causal.features[j].levels) for j in columns])
        power = problem.cost.power
        self.cost = Cost(problem.cost.weights[columns] * self.steps**power, power, self.sets_level)

        # Room is measured from the factual. A knock-on can add to it, up to the whole range: reach.
        factual, low, high = (part[:, columns] for part in (world.factual, world.low, world.high))
        self.open = ~problem.barred[:, columns]
        shifts = self.open & ~self.sets_level
        lowers = np.array([limit.may_lower for limit in world.limits])[columns] & shifts
        raises = np.array([limit.may_raise for limit in world.limits])[columns] & shifts
        self.room_down = self._whole_steps(factual - low) * lowers
        self.room_up = self._whole_steps(high - factual) * raises
        span, follows = self._whole_steps(high - low), world.follows[columns]
        self.reach_down = np.where(follows, span * lowers, self.room_down)
        self.reach_up = np.where(follows, span * raises, self.room_up)

        self.rows = np.arange(len(factual))
        self.start_slack = problem.judge_values(self.rows, world.factual).slack
        self.best = np.zeros(factual.shape)
        self.best_cost = np.full(len(factual), np.inf)
        self.best_slack = self.start_slack.copy()

    def _whole_steps(self, distance: Floats) -> Floats:
        return np.floor(distance / self.steps + STEP_DUST)

    def solved(self, rows: Indices) -> Mask:
        return np.isfinite(self.best_cost[rows])

    def actions(self, moves: Floats) -> Floats:
        actions = np.zeros((len(moves), len(self.problem.steps)))
        actions[:, self.columns] = moves * self.steps
        return actions

    def steps_for(self, budget: Floats) -> Floats:
        """How many steps of each feature a budget pays for, fractions included."""
        sizes = np.maximum(budget, 0) / self.cost.weights
        return sizes if self.cost.power == 1 else np.sqrt(sizes)

    def attempt(self, rows: Indices, moves: Floats, wanted: Mask | None = None) -> Trials:
        """Score the wanted moves, and keep any that reaches the goal for less than the best."""
        shape = moves.shape[:2]
        made = self._cap(moves * self.open[rows, None]).reshape(-1, moves.shape[2])
        reached, slack = np.zeros(len(made), dtype=bool), np.full(len(made), -np.inf)
        chosen = np.arange(len(made)) if wanted is None else np.flatnonzero(wanted)
        for start in range(0, len(chosen), TRIAL_BLOCK):
            block = chosen[start : start + TRIAL_BLOCK]
            owners = rows[block // shape[1]]
            flow = self.problem.world.propagate(owners, self.actions(made[block]), confine=True)
            verdict = self.problem.judge(owners, flow)
            made[block] = np.rint(flow.actions[:, self.columns] / self.steps)
            # Single precision hides the last bits, in which one batch differs from another.
            reached[block], slack[block] = verdict.reached, verdict.slack.astype(np.float32)
        trials = Trials(made.reshape(moves.shape), reached.reshape(shape), slack.reshape(shape))
        self._keep_cheapest(rows, trials)
        self._keep_nearest(rows, trials)
        return trials

    def _cap(self, moves: Floats) -> Floats:
        """Only the `max_actions` dearest parts of each move are left."""
        if self.problem.max_actions >= moves.shape[2]:
            return moves
        order = np.argsort(-self.cost.by_feature(moves), axis=2, kind="stable")
        return np.where(order.argsort(axis=2) < self.problem.max_actions, moves, 0.0)

    def _keep_nearest(self, rows: Indices, trials: Trials) -> None:
        """Until a row has a plan, its best move is its nearest miss."""
        if len(stuck := np.flatnonzero(~self.solved(rows))) and trials.slack.size:
            rows, trials = rows[stuck], trials.take(stuck)
            highest = trials.slack == trials.slack.max(axis=1, keepdims=True)
            top = trials.best(np.where(highest, -self.cost(trials.moves), -np.inf))
            nearer = top.slack > self.best_slack[rows].astype(np.float32)
            self.best[rows[nearer]], self.best_slack[rows[nearer]] = (
                top.moves[nearer],
                top.slack[nearer],
            )

    def _keep_cheapest(self, rows: Indices, trials: Trials) -> None:
        winners = np.flatnonzero(trials.reached.any(axis=1))
        trials, rows = trials.take(winners), rows[winners]
        costs = np.where(trials.reached, self.cost(trials.moves), np.inf)
        cheapest, cost = trials.best(-costs), costs.min(axis=1)
        better = cost < self.best_cost[rows]
        rows = rows[better]
        self.best[rows], self.best_slack[rows] = cheapest.moves[better], cheapest.slack[better]
        self.best_cost[rows] = cost[better]

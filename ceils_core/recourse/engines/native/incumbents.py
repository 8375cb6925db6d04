"""The moves open to each row, and the cheapest one so far that reaches the goal.

A move has one whole number for each actionable feature: steps up or down or, for an unordered
category, the new level's code plus 1. Batches of moves have the shape (rows, moves, features).
"""

from dataclasses import dataclass, replace

import numpy as np

from ceils_core.recourse.costs import Cost
from ceils_core.recourse.problem import Problem
from ceils_core.table.steps import steps_within
from ceils_core.types import Floats, Indices, Mask

TRIAL_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class Trials:
    """Moves as the rules let them be made, and how they did. Untried ones have a slack of -inf."""

    moves: Floats
    success: Mask
    slack: Floats

    def best(self, merit: Floats) -> "Trials":
        """Each row's one move with the highest merit."""
        chosen = np.arange(len(merit)), merit.argmax(axis=1)
        return Trials(self.moves[chosen], self.success[chosen], self.slack[chosen])

    def take(self, rows: Indices | Mask) -> "Trials":
        return Trials(self.moves[rows], self.success[rows], self.slack[rows])

    def joined(self, other: "Trials") -> "Trials":
        return Trials(
            np.hstack([self.moves, other.moves]),
            np.hstack([self.success, other.success]),
            np.hstack([self.slack, other.slack]),
        )


class Incumbents:
    """Each row's best `moves` so far, with their `costs` and `slack`.

    Until a row has a plan its cost is infinite, and its best move is its nearest miss.
    """

    def __init__(self, problem: Problem) -> None:
        room = problem.room
        self.problem = problem
        self.columns = columns = np.flatnonzero(room.actionable)
        self.steps = problem.steps[columns]
        self.sets_level = problem.cost.sets_level[columns]
        self.level_counts = np.array([len(problem.features[j].levels) for j in columns])
        power = problem.cost.power
        self.cost = Cost(problem.cost.weights[columns] * self.steps**power, power, self.sets_level)

        # Room is measured from the factual. A knock-on can add to it, up to the whole range: reach.
        factual, low, high = (part[:, columns] for part in (room.factual, room.low, room.high))
        self.open = room.open[:, columns]
        shifts = self.open & ~self.sets_level
        lowers, raises = room.may_lower[columns] & shifts, room.may_raise[columns] & shifts
        self.room_down = steps_within(factual - low, self.steps) * lowers
        self.room_up = steps_within(high - factual, self.steps) * raises
        span, follows = steps_within(high - low, self.steps), problem.propagator.follows[columns]
        self.reach_down = np.where(follows, span * lowers, self.room_down)
        self.reach_up = np.where(follows, span * raises, self.room_up)

        self.rows = np.arange(len(factual))
        self.start_slack = problem.judge_values(self.rows, room.factual).slack
        self.moves = np.zeros(factual.shape)
        self.costs = np.full(len(factual), np.inf)
        self.slack = self.start_slack.copy()

    def solved(self, rows: Indices) -> Mask:
        return np.isfinite(self.costs[rows])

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
        made = self._cap(moves * self.open[rows, None]).reshape(np.prod(shape), moves.shape[2])
        success, kept = np.zeros((2, len(made)), dtype=bool)
        slack = np.full(len(made), -np.inf)
        chosen = np.arange(len(made)) if wanted is None else np.flatnonzero(wanted)
        for start in range(0, len(chosen), TRIAL_BLOCK):
            block = chosen[start : start + TRIAL_BLOCK]
            owners = rows[block // shape[1]]
            flow, verdict = self.problem.judge(owners, self.actions(made[block]))
            made[block] = np.rint(flow.actions[:, self.columns] / self.steps)
            success[block], kept[block] = verdict.success, verdict.kept
            # Single precision hides the last bits, in which one batch differs from another.
            slack[block] = verdict.slack.astype(np.float32)
        trials = Trials(made.reshape(moves.shape), success.reshape(shape), slack.reshape(shape))
        self._keep_cheapest(rows, trials)
        allowed_slack = np.where(kept, slack, -np.inf).reshape(shape)
        self._keep_nearest(rows, replace(trials, slack=allowed_slack))
        return trials

    def _cap(self, moves: Floats) -> Floats:
        """Only the `max_actions` dearest parts of each move are left."""
        if self.problem.room.max_actions >= moves.shape[2]:
            return moves
        order = np.argsort(-self.cost.by_feature(moves), axis=2, kind="stable")
        return np.where(order.argsort(axis=2) < self.problem.room.max_actions, moves, 0.0)

    def _keep_nearest(self, rows: Indices, trials: Trials) -> None:
        if len(stuck := np.flatnonzero(~self.solved(rows))) and trials.slack.size:
            rows, trials = rows[stuck], trials.take(stuck)
            highest = trials.slack == trials.slack.max(axis=1, keepdims=True)
            top = trials.best(np.where(highest, -self.cost(trials.moves), -np.inf))
            nearer = top.slack > self.slack[rows].astype(np.float32)
            self.moves[rows[nearer]], self.slack[rows[nearer]] = (
                top.moves[nearer],
                top.slack[nearer],
            )

    def _keep_cheapest(self, rows: Indices, trials: Trials) -> None:
        winners = np.flatnonzero(trials.success.any(axis=1))
        trials, rows = trials.take(winners), rows[winners]
        costs = np.where(trials.success, self.cost(trials.moves), np.inf)
        cheapest, cost = trials.best(-costs), costs.min(axis=1)
        better = cost < self.costs[rows]
        rows = rows[better]
        self.moves[rows], self.slack[rows] = cheapest.moves[better], cheapest.slack[better]
        self.costs[rows] = cost[better]

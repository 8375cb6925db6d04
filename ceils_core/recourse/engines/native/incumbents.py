"""The moves open to each row, and the cheapest one so far that reaches the goal.

Batches of moves have the shape (rows, moves, levers).
"""

from dataclasses import dataclass, replace

import numpy as np

from ceils_core.recourse.engines.native.levers import Levers
from ceils_core.recourse.problem import Problem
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


class Incumbents(Levers):
    """Each row's best `moves` so far, with their `costs` and `slack`.

    Until a row has a plan its cost is infinite, and its best move is its nearest miss. `budgets`
    are the costs as the levers' guide has them, which is what random moves are sized by.
    """

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.rows = np.arange(len(problem))
        self.start_slack = problem.judge_values(self.rows, problem.room.factual).slack
        self.moves = np.zeros(self.open.shape)
        self.costs, self.budgets = np.full((2, len(problem)), np.inf)
        self.slack = self.start_slack.copy()

    def solved(self, rows: Indices) -> Mask:
        return np.isfinite(self.costs[rows])

    def price(self, rows: Indices, moves: Floats, wanted: Mask | None = None) -> Floats:
        """What each move would cost as it stands. Those that aren't `wanted` may get infinity."""
        if self.problem.cost.is_simple:
            return self.cost(moves)
        wanted = np.ones(moves.shape[:2], dtype=bool) if wanted is None else wanted
        prices, owners = np.full(wanted.shape, np.inf), rows[np.nonzero(wanted)[0]]
        prices[wanted] = self.problem.cost(owners, self.actions(owners, moves[wanted]))
        return prices

    def steps_for(self, budget: Floats) -> Floats:
        """How many steps of each feature a budget pays for, fractions included."""
        sizes = np.maximum(budget, 0) / self.cost.weights
        return sizes if self.cost.power == 1 else np.sqrt(sizes)

    def attempt(self, rows: Indices, moves: Floats, wanted: Mask | None = None) -> Trials:
        """Score the wanted moves, and keep any that reaches the goal for less than the best."""
        shape = moves.shape[:2]
        made = self._cap(moves * self.open[rows, None]).reshape(np.prod(shape), moves.shape[2])
        success, kept = np.zeros((2, len(made)), dtype=bool)
        slack, costs = np.full(len(made), -np.inf), np.full(len(made), np.inf)
        chosen = np.arange(len(made)) if wanted is None else np.flatnonzero(wanted)
        for start in range(0, len(chosen), TRIAL_BLOCK):
            block = chosen[start : start + TRIAL_BLOCK]
            owners = rows[block // shape[1]]
            actions = self.actions_allowing_for_knock_ons(owners, made[block])
            flow, verdict = self.problem.judge(owners, actions)
            made[block] = self.moves_made(owners, flow)
            if len(won := np.flatnonzero(verdict.success)):
                costs[block[won]] = (
                    self.cost(made[block[won]])
                    if self.problem.cost.is_simple
                    else self.problem.cost(owners[won], flow.actions[won])
                )
            success[block], kept[block] = verdict.success, verdict.kept
            # Single precision hides the last bits, in which one batch differs from another.
            slack[block] = verdict.slack.astype(np.float32)
        trials = Trials(made.reshape(moves.shape), success.reshape(shape), slack.reshape(shape))
        self._keep_cheapest(rows, trials, costs.reshape(shape))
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

    def _keep_cheapest(self, rows: Indices, trials: Trials, costs: Floats) -> None:
        winners = np.flatnonzero(trials.success.any(axis=1))
        trials, rows, costs = trials.take(winners), rows[winners], costs[winners]
        cheapest, cost = trials.best(-costs), costs.min(axis=1)
        better = cost < self.costs[rows]
        rows = rows[better]
        self.moves[rows], self.slack[rows] = cheapest.moves[better], cheapest.slack[better]
        self.costs[rows], self.budgets[rows] = cost[better], self.cost(self.moves[rows])

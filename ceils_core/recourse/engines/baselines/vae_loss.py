"""What the generator minimises besides its KL term: the causal distance and the hinge loss."""

from typing import Any

import numpy as np

from ceils_core.errors import InputError
from ceils_core.models.decision import TrainedModel, train_model
from ceils_core.models.examples import MIN_ROWS, split_rows
from ceils_core.models.mechanisms import Mechanism, fit_mechanism
from ceils_core.models.network import Network
from ceils_core.models.training import tensorflow
from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.engines.baselines.tensors import network_of, run_network

HINGE_WEIGHT = 20.0
HINGE_MARGIN = 0.25  # In standard deviations of the examples' log-odds or predicted numbers.
SURE = 12.0  # The log-odds at which a model counts as certain.


class Objective:
    """Trees, own models and known equations have no gradient here, so networks imitate them."""

    def __init__(self, task: Task, seed: int) -> None:
        problem, goal = task.problem, task.problem.goal
        if len(task) < MIN_ROWS:
            raise InputError(
                f"The vae engine needs {MIN_ROWS} rows to learn from; got {len(task)}."
            )
        self.task, self.causal = task, problem.causal
        self.mechanisms = {j: self._differentiable(j, seed) for j in self.causal.parents}

        levels = goal.level(problem.example_scores)
        levels = levels.clip(-SURE, SURE) if goal.is_label else levels
        self.spread = float(levels.std()) or 1.0
        sides = np.array([-1.0, 1.0])
        self.needed = goal.level(goal.edge(sides) + sides * problem.margin)
        model = problem.model
        if network_of(model) is None:
            levels = levels + np.linspace(0, 1e-9, len(levels))  # A constant can't be learned.
            split = split_rows(len(task), seed)
            model = train_model(
                task.features, problem.examples, levels, 0, 0, "neural", split, seed
            )
        assert isinstance(model, TrainedModel)
        assert isinstance(model.function, Network)
        self.network, self.units = model.function, model.units

    def __call__(self, start: Any, parts: list[Any], sides: Any) -> Any:
        return self.causal_distance(start, parts) + HINGE_WEIGHT * self._hinge(parts, sides)

    def causal_distance(self, start: Any, parts: list[Any]) -> Any:
        """L1 from a root's factual value, and from what a child's new parents predict for it."""
        tf, total = tensorflow(), 0.0
        for j, (feature, part) in enumerate(zip(self.task.features, parts, strict=True)):
            is_level, anchor = feature.kind == "unordered", start[:, self.task.spans[j]]
            if mechanism := self.mechanisms.get(j):
                assert isinstance(mechanism.function, Network)
                parents = [parts[i] for i in self.causal.parents[j]]
                anchor = run_network(mechanism.function, mechanism.parents, parents)
                anchor = tf.nn.softmax(anchor) if is_level else anchor
            total += tf.reduce_sum(tf.abs(part - anchor), axis=1) / (1 + is_level)
        return total

    def _hinge(self, parts: list[Any], sides: Any) -> Any:
        tf, units = tensorflow(), self.units
        outputs = run_network(self.network, self.task.features, parts)
        level = outputs[:, 0] * units[1] + units[0] if units else outputs[:, 1] - outputs[:, 0]
        lower, upper = self.needed.tolist()
        lead = tf.where(sides > 0, level - upper, lower - level)
        return tf.nn.relu(HINGE_MARGIN - lead / self.spread)

    def _differentiable(self, j: int, seed: int) -> Mechanism:
        feature, examples = self.task.features[j], self.task.problem.examples
        mechanism = self.causal.mechanisms[feature.name]
        if isinstance(mechanism.function, Network):
            return mechanism
        actual = (
            examples[:, j] if feature.kind == "unordered" else self.causal.expected(j, examples)
        )
        parent_values = examples[:, self.causal.parents[j]]
        return fit_mechanism(feature, mechanism.parents, parent_values, actual, "neural", seed)

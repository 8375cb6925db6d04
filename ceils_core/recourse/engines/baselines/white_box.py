"""`Task.chance` as a Keras model, which spares Alibi its numerical gradients."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ceils_core.models.decision import TrainedModel
from ceils_core.models.network import Network
from ceils_core.models.training import tensorflow
from ceils_core.recourse.engines.baselines.task import Task, recentre
from ceils_core.recourse.engines.baselines.tensors import (
    hard_levels,
    network_of,
    run_network,
    standard,
)
from ceils_core.types import Floats


def is_white_box(task: Task) -> bool:
    """Whether everything between a point and its score is a network with a gradient."""
    problem = task.problem
    return (
        problem.goal.is_threshold
        and network_of(problem.model) is not None
        and all(
            (feature.kind == "unordered" or j not in problem.room.levels)
            and isinstance(problem.causal.mechanisms[feature.name].function, Network)
            for j, feature in enumerate(task.features)
            if problem.propagator.follows[j]
        )
    )


def keras_classifier(task: Task, row: int, in_numpy: Callable[[Floats], Floats]) -> Any:
    """An ordinary Keras 3 model fails inside Alibi's graph. One over constants doesn't."""
    tf = tensorflow()

    def call(_model: Any, points: Any) -> Any:
        chance = chance_tensor(task, row, points)
        return tf.stack([1 - chance, chance], axis=1)

    methods = {"__call__": call, "predict": lambda _model, points: in_numpy(points)}
    return type("Classifier", (tf.keras.Model,), methods)()


def chance_tensor(task: Task, row: int, points: Any) -> Any:
    tf, propagator, model = tensorflow(), task.problem.propagator, task.problem.model
    assert isinstance(model, TrainedModel)
    assert isinstance(model.function, Network)
    parts: dict[int, Any] = {}
    for j in propagator.causal.order:
        part = points[:, task.spans[j]]
        place = _level if task.features[j].kind == "unordered" else _number
        parts[j] = place(
            task, row, j, part, _expected(task, j, parts) if propagator.follows[j] else None
        )
    outputs = run_network(model.function, task.features, [parts[j] for j in sorted(parts)])
    if model.units:
        scores = outputs[:, 0] * model.units[1] + model.units[0]
    else:
        scores = tf.sigmoid(outputs[:, 1] - outputs[:, 0])
    return recentre(task.problem, row, scores, None, tf)


def _expected(task: Task, j: int, parts: dict[int, Any]) -> Any:
    causal = task.problem.propagator.causal
    mechanism = causal.mechanisms[task.features[j].name]
    assert isinstance(mechanism.function, Network)
    return run_network(mechanism.function, mechanism.parents, [parts[i] for i in causal.parents[j]])


def _number(task: Task, row: int, j: int, part: Any, expected: Any) -> Any:
    tf, room, feature = tensorflow(), task.problem.room, task.features[j]
    own = standard(feature, room.factual[row, j])
    value = part + float(own - task.start[row, task.spans[j].start])
    if expected is None:
        return value
    shift = expected - standard(feature, task.problem.causal.expected(j, room.factual[[row]]))
    value += tf.clip_by_value(shift, *(float(x[row] / feature.std) for x in room.shifts(j)))
    return tf.clip_by_value(value, *(standard(feature, x[row, j]) for x in (room.low, room.high)))


def _level(task: Task, row: int, j: int, part: Any, logits: Any) -> Any:
    tf, own, level = tensorflow(), task.start[row, task.spans[j]], hard_levels(part)
    if logits is None:
        return level
    weights, before = task.problem.propagator.rival_weights(j, np.array([row]))
    ratios = tf.nn.softmax(logits) * np.float32(weights + own / np.maximum(before, 1e-30))
    follows = tf.one_hot(tf.argmax(ratios, axis=1), len(own))
    left_alone = tf.stop_gradient(tf.reduce_sum(level * own, axis=1, keepdims=True))
    return level + left_alone * (follows - own)

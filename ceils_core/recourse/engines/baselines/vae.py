"""Mahajan et al.'s conditional generator: causal distance + hinge loss + KL term."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from ceils_core.models.training import tensorflow
from ceils_core.recourse.engines.baselines.relaxed import to_whole_steps
from ceils_core.recourse.engines.baselines.task import Task
from ceils_core.recourse.engines.baselines.tensors import hard_levels, run_layers
from ceils_core.recourse.engines.baselines.vae_loss import Objective
from ceils_core.recourse.engines.engine import Engine, Proposal
from ceils_core.recourse.problem import Problem
from ceils_core.types import Floats, Indices

LATENT, WIDTH = 4, 32
STEPS, BATCH, RATE = 1000, 128, 3e-3
DRAWS = 16


class Vae(Engine):
    """Trained on its first problem. It then answers any row in one pass, with no search."""

    runs_on_workers = False  # Each would train a generator of its own.

    def __init__(self) -> None:
        self._generator: Generator | None = None

    def why_unavailable(self, space: str) -> str:
        if space == "feature":
            return ""
        return "The vae engine has its own way with causality, so it needs space='feature'."

    def propose(self, problem: Problem) -> Proposal:
        task, count = Task(problem), len(problem)
        self._generator = self._generator or _train(problem, np.random.default_rng(problem.seed))
        rows = np.repeat(np.arange(count), DRAWS)
        noise = np.tile(
            np.random.default_rng(problem.seed).normal(size=(DRAWS, LATENT)), (count, 1)
        )
        given = (*_conditions(task, rows), np.float32(noise))
        points = tensorflow().concat(self._generator(*given)[0], axis=1).numpy()
        actions, verdict = to_whole_steps(problem, rows, task.actions(rows, points))
        costs = np.where(verdict.success, problem.cost(rows, actions), np.inf).reshape(count, DRAWS)
        best = actions[np.arange(count) * DRAWS + costs.argmin(axis=1)]
        return Proposal(best, np.isfinite(costs.min(axis=1)))


class Generator:
    """The encoder q(z | x, y') and the decoder p(x' | z, y', x)."""

    def __init__(self, task: Task, random: np.random.Generator) -> None:
        self.features, self.spans, width = task.features, task.spans, len(task.columns)
        self.encoder = _layers((width + 1, WIDTH, 2 * LATENT), random)
        self.decoder = _layers((width + 1 + LATENT, WIDTH, WIDTH, width), random)

    def __call__(self, start: Any, low: Any, high: Any, sides: Any, noise: Any) -> Any:
        """A counterfactual a row, its KL term, and how far it had to be pulled into its box."""
        tf = tensorflow()
        given = tf.concat([start, sides[:, None]], axis=1)
        mean, log_variance = tf.split(run_layers(self.encoder, given), 2, axis=1)
        kl = tf.reduce_sum(mean**2 + tf.exp(log_variance) - log_variance - 1, axis=1) / 2
        z = mean + tf.exp(log_variance / 2) * noise
        free = start + run_layers(self.decoder, tf.concat([given, z], axis=1))
        parts, overrun = [], 0.0
        for feature, span in zip(self.features, self.spans, strict=True):
            if feature.kind == "unordered":
                logits = 3 * free[:, span] - 1e4 * (1 - high[:, span])
                parts.append(hard_levels(tf.nn.softmax(logits)))
            else:
                # A plain clip has no gradient, so a one-way feature could get stuck.
                beyond = free[:, span] - tf.clip_by_value(
                    free[:, span], low[:, span], high[:, span]
                )
                moves = tf.cast(high[:, span] > low[:, span], tf.float32)
                inside = free[:, span] - tf.stop_gradient(beyond)
                parts.append(moves * inside + (1 - moves) * start[:, span])
                overrun += (moves * beyond**2)[:, 0]
        return parts, kl, overrun


def _layers(sizes: tuple[int, ...], random: np.random.Generator) -> list[tuple[Any, Any]]:
    """The last layer starts small, so the first counterfactuals are near their factuals."""
    tf, shapes = tensorflow(), list(itertools.pairwise(sizes))
    spreads = [np.sqrt(2 / fan_in) for fan_in, _ in shapes[:-1]] + [0.01]
    return [
        (tf.Variable(np.float32(random.normal(0, spread, shape))), tf.Variable(tf.zeros(shape[1])))
        for shape, spread in zip(shapes, spreads, strict=True)
    ]


def _conditions(task: Task, rows: Indices) -> list[Floats]:
    given = (task.start, task.low, task.high, task.problem.sides)
    return [np.asarray(part[rows], dtype=np.float32) for part in given]


def _train(problem: Problem, random: np.random.Generator) -> Generator:
    """Each example learns to reach the side of the goal that it is not on."""
    tf, scored = tensorflow(), np.isfinite(problem.example_scores)
    examples, scores = problem.examples[scored], problem.example_scores[scored]
    task = Task(
        replace(
            problem.take(np.zeros(len(examples), dtype=np.intp)),
            values=examples,
            scores=scores,
            sides=np.where(scores > problem.goal.edge(1), -1.0, 1.0),
            examples=examples,
            example_scores=scores,
        )
    )
    objective, generator = Objective(task, int(random.integers(2**31))), Generator(task, random)
    weights = [part for layer in generator.encoder + generator.decoder for part in layer]
    optimiser = tf.keras.optimizers.Adam(tf.keras.optimizers.schedules.CosineDecay(RATE, STEPS))

    def step(start: Any, low: Any, high: Any, sides: Any, noise: Any) -> None:
        with tf.GradientTape() as tape:
            parts, kl, overrun = generator(start, low, high, sides, noise)
            loss = tf.reduce_mean(objective(start, parts, sides) + kl + overrun)
        optimiser.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))

    # Either side is drawn equally often, however few are denied.
    _, side, sizes = np.unique(task.problem.sides, return_inverse=True, return_counts=True)
    batches = random.choice(len(task), (STEPS, BATCH), p=1 / sizes[side] / len(sizes))
    traced = tf.function(step, autograph=False)
    for rows in batches:
        traced(*_conditions(task, rows), np.float32(random.normal(size=(BATCH, LATENT))))
    return generator

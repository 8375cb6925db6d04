"""Training the paper's two-hidden-layer networks."""

import functools
import importlib
import itertools
import math
import os
from typing import Any

import numpy as np

from ceils_core.models.examples import Examples
from ceils_core.models.network import Network

WIDTH = 32
BATCH = 256
STEPS_A_ROUND = 20
MAX_ROUNDS = 100
PATIENCE = 4  # Rounds without progress before the learning rate is cut.
RATES = (1e-2, 3e-3, 1e-3)
MAX_STOP_ROWS = 5000
# A prior on the weights, worth this many rows. It keeps small tables from giving wiggly advice.
PRIOR_ROWS = 8
MAX_DECAY = 0.01


def train_network(train: Examples, stop: Examples, seed: int) -> Network:
    """Adam on `train`; the weights that did best on `stop` are the ones returned."""
    random = np.random.default_rng(seed)
    sizes = (train.inputs.shape[1], WIDTH, WIDTH, train.levels or 1)
    weights = []
    for fan_in, fan_out in itertools.pairwise(sizes):
        limit = math.sqrt(6 / (fan_in + fan_out))
        weights += [random.uniform(-limit, limit, (fan_in, fan_out)), np.zeros(fan_out)]
    flat = np.concatenate([part.ravel() for part in weights]).astype(np.float32)
    state = (flat, np.zeros_like(flat), np.zeros_like(flat))
    stop = stop.take(random.permutation(len(stop.answers))[:MAX_STOP_ROWS])

    run_round = _round_function(classify=train.levels > 0)
    best, best_loss, stalled = _unpack(flat, sizes), math.inf, 0
    for done in range(MAX_ROUNDS):
        # The noisier the answers, the more the prior counts.
        noise = min(1.0, best_loss * (2 if train.levels else 1))
        decay = noise * min(PRIOR_ROWS / len(train.answers), MAX_DECAY)
        batches = random.integers(len(train.answers), size=(STEPS_A_ROUND, BATCH))
        state = run_round(
            *state,
            train.inputs[batches].astype(np.float32),
            train.answers[batches].astype(np.float32),
            *map(np.float32, (RATES[stalled // PATIENCE], decay, done * STEPS_A_ROUND)),
            np.int32(sizes[-1]),
        )
        network = _unpack(np.asarray(state[0]), sizes)
        loss = float(stop.losses(network(stop.inputs)).mean())
        if loss < best_loss:
            best, best_loss = network, loss
            stalled -= stalled % PATIENCE
        elif (stalled := stalled + 1) == PATIENCE * len(RATES):
            break
    return best


def _unpack(flat: Any, sizes: tuple[int, ...]) -> Network:
    layers, start = [], 0
    for fan_in, fan_out in itertools.pairwise(sizes):
        end = start + (fan_in + 1) * fan_out
        layer = flat[start:end].astype(np.float64).reshape(fan_in + 1, fan_out)
        layers.append((layer[:-1], layer[-1]))
        start = end
    return Network(tuple(layers))


def tensorflow() -> Any:
    """Imported on first use, since that takes seconds, and without its chatter."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
    return importlib.import_module("tensorflow")


@functools.cache
def _round_function(*, classify: bool) -> Any:
    """One round of Adam steps, traced once for networks of every shape."""
    tf = tensorflow()

    def loss(flat: Any, inputs: Any, answers: Any, outputs: Any) -> Any:
        shapes = list(itertools.pairwise((tf.shape(inputs)[1], WIDTH, WIDTH, outputs)))
        lengths = [length for rows, columns in shapes for length in (rows * columns, columns)]
        parts = tf.split(flat, tf.stack(lengths), num=len(lengths))
        signal = inputs
        for depth, shape in enumerate(shapes):
            signal = tf.nn.relu(signal) if depth else signal
            signal = tf.nn.bias_add(
                signal @ tf.reshape(parts[2 * depth], shape), parts[2 * depth + 1]
            )
        if classify:
            labels = tf.cast(answers, tf.int32)
            return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, signal))
        return tf.reduce_mean(tf.square(tf.reshape(signal, [-1]) - answers)) / 2

    def run_round(flat: Any, mean: Any, variance: Any, *given: Any) -> Any:
        inputs, answers, rate, decay, steps_done, outputs = given

        def step(index: Any, flat: Any, mean: Any, variance: Any) -> Any:
            (gradient,) = tf.gradients(loss(flat, inputs[index], answers[index], outputs), flat)
            gradient += decay * flat
            mean = 0.9 * mean + 0.1 * gradient
            variance = 0.999 * variance + 0.001 * gradient * gradient
            count = steps_done + tf.cast(index + 1, tf.float32)
            corrected = rate * tf.sqrt(1 - 0.999**count) / (1 - 0.9**count)
            return index + 1, flat - corrected * mean / (tf.sqrt(variance) + 1e-7), mean, variance

        start = (0, flat, mean, variance)
        return tf.while_loop(lambda index, *_: index < STEPS_A_ROUND, step, start)[1:]

    shapes = [[None]] * 3 + [[None] * 3, [None] * 2] + [[]] * 3
    signature = [*(tf.TensorSpec(shape) for shape in shapes), tf.TensorSpec([], tf.int32)]
    return tf.function(run_round, input_signature=signature, autograph=False)

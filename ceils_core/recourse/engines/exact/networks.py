"""A line or a ReLU network, with a flag for each unit that could be on or off."""

import numpy as np

from ceils_core.models.flat import NO_FEATURE
from ceils_core.models.network import Network
from ceils_core.recourse.engines.exact.pieces import relu
from ceils_core.recourse.engines.exact.program import Program
from ceils_core.recourse.engines.exact.reader import Reader
from ceils_core.recourse.engines.exact.sums import Sum, weighted


def write_network(program: Program, network: Network, reader: Reader) -> list[Sum]:
    signals = _inputs(reader)
    for depth, (weights, bias) in enumerate(network.layers):
        if depth:
            bounds = program.tight_bounds(signals)
            signals = [relu(program, *pair) for pair in zip(signals, bounds, strict=True)]
        signals = [weighted(x, signals) + y for x, y in zip(weights.T, bias, strict=True)]
    return signals


def _inputs(reader: Reader) -> list[Sum]:
    samples = [reader.samples(j) for j in range(len(reader.quantities))]
    inputs = []
    for j, column in zip(reader.model.sources, reader.at(samples).T, strict=True):
        if j == NO_FEATURE:
            inputs.append(Sum(column[0]))
        elif amount := reader.on_line(j):
            slope = (column[1] - column[0]) / np.diff(samples[j]).item()
            inputs.append(column[0] + slope * (amount.value - samples[j][0]))
        else:
            inputs.append(weighted(column[: len(samples[j])], reader.quantities[j].cases.flags))
    return inputs

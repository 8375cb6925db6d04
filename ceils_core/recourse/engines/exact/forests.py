"""A tree ensemble, after Mišić (2020): a weight for each leaf, held down by its features' flags.

A feature's values fall into bins that every split treats alike. Only the bins and the leaves that
the row can reach are written.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ceils_core.models.flat import NO_FEATURE
from ceils_core.models.forest import Forest
from ceils_core.models.nodes import LEAF
from ceils_core.recourse.engines.exact.program import Program
from ceils_core.recourse.engines.exact.quantities import Amount
from ceils_core.recourse.engines.exact.reader import Reader
from ceils_core.recourse.engines.exact.sums import ONE, Sum, total, weighted
from ceils_core.types import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Bins:
    """Each bin has a feature, a flag, and the model's inputs for a value in it."""

    features: Indices
    flags: list[Sum]
    inputs: Floats


def write_forest(
    program: Program, forest: Forest, reader: Reader
) -> tuple[list[Sum], dict[int, Sum]]:
    """The outputs, and the weight of each leaf within reach."""
    bins = _bins(forest, reader)
    nodes, reach, shut = _reachable(forest, reader, bins)
    trees = forest.roots.searchsorted(nodes, side="right") - 1
    is_leaf, rows, limits = forest.nodes.columns[nodes] == LEAF, [], []
    weights: dict[int, Sum] = {}
    outputs = [[Sum(float(x))] for x in forest.base]
    for tree, own in enumerate(np.split(np.arange(len(nodes)), np.flatnonzero(np.diff(trees)) + 1)):
        leaves = own[is_leaf[own]]
        values = forest.nodes.values[nodes[leaves]].astype(float)
        shares = [program.variable(0, 1) for _ in leaves] if len(leaves) > 1 else [ONE]
        weights.update(zip(nodes[leaves].tolist(), shares, strict=True))
        program.require(total(shares), 1, 1)
        # The first term keeps the sum's bounds close, though the weights add up to 1 anyway.
        outputs[forest.groups[tree]].append(values.min() + weighted(values - values.min(), shares))
        # No leaf that lies wholly outside some bins has weight while one of those is flagged.
        closed = shut[list({shut[x].tobytes(): x for x in own[shut[own].any(axis=1)]}.values())]
        rows += [weighted(x, shares) for x in ~(closed @ reach[leaves].T)]
        limits.append(closed)
    (held, _), (flags, constants) = program.matrix(rows), program.matrix(bins.flags)
    flagged = sparse.csr_array(np.vstack(limits), dtype=float)
    program.require_rows(
        held + flagged @ flags, np.full(len(rows), -np.inf), 1 - flagged @ constants
    )
    return [total(parts) for parts in outputs], weights


def _reachable(forest: Forest, reader: Reader, bins: Bins) -> tuple[Indices, Mask, Mask]:
    """The nodes within reach, in order, and the bins that can lead to each.

    The last has, for each node, the bins of its parent's feature that can't lead to it.
    """
    nodes, level = forest.nodes, forest.roots
    reach = np.ones((len(level), len(bins.flags)), dtype=bool)
    found = [(level, reach, ~reach)]
    while (is_split := nodes.columns[level] != LEAF).any():
        splits, reach = level[is_split], reach[is_split]
        columns = nodes.columns[splits]
        own = reader.model.sources[columns, None] == bins.features
        split, place = np.nonzero(own)
        left = np.zeros_like(own)
        left[own] = nodes.goes_left(splits[split], bins.inputs[place, columns[split]])
        level = np.append(nodes.left[splits], nodes.right[splits])
        reach, own = np.vstack([reach & (left | ~own), reach & ~left]), np.vstack([own, own])
        is_open = (reach & own).any(axis=1)
        is_choice = np.tile(is_open.reshape(2, -1).all(axis=0), 2)
        shut = own & ~reach & is_choice[:, None]
        level, reach = level[is_open], reach[is_open]
        found.append((level, reach, shut[is_open]))
    level, reach, shut = map(np.concatenate, zip(*found, strict=True))
    order = level.argsort()
    return level[order], reach[order], shut[order]


def _bins(forest: Forest, reader: Reader) -> Bins:
    """Inputs that read no feature get one bin, which comes first."""
    count, columns = len(reader.quantities), forest.nodes.columns
    sources = np.where(columns == LEAF, NO_FEATURE, reader.model.sources[columns])
    splits = [np.flatnonzero(sources == j) for j in range(count)]
    values = [reader.samples(j) for j in range(count)]
    inputs, lines = reader.at(values), {j: x for j in range(count) if (x := reader.on_line(j))}
    points = {j: _near_cuts(forest, splits[j], x, values[j], inputs) for j, x in lines.items()}

    # Rounding may have put a cut elsewhere, so halve each gap across which a split turns.
    starts: dict[int, Indices] = {}
    while len(starts) < len(lines):
        values = [lines[j].at(points[j]) if j in lines else x for j, x in enumerate(values)]
        inputs = reader.at(values)
        for j in lines.keys() - starts.keys():
            cells = inputs[: len(points[j]), columns[splits[j]]]
            left = forest.nodes.goes_left(np.broadcast_to(splits[j], cells.shape), cells)
            turns = np.flatnonzero(np.diff(left, axis=0).any(axis=1))
            middles = np.floor((points[j][turns] + points[j][turns + 1]) / 2)
            if (is_new := middles > points[j][turns]).any():
                points[j] = np.union1d(points[j], middles[is_new])
            else:
                starts[j] = np.append(0, turns + 1)

    features, flags, places = [NO_FEATURE], [ONE], [0]
    for j, quantity in enumerate(reader.quantities):
        if len(splits[j]):
            own = lines[j].split(points[j][starts[j]]) if j in lines else quantity.cases.flags
            features, flags = features + [j] * len(own), flags + own
            places += list(starts[j] if j in lines else range(len(own)))
    return Bins(np.array(features), flags, inputs[places])


def _near_cuts(
    forest: Forest, splits: Indices, amount: Amount, samples: Floats, inputs: Floats
) -> Floats:
    """The amount's ends, and its points around each threshold, each code and 0.

    An amount that isn't whole may also lie on a cut, or between two with no point between them.
    """
    nodes, places = forest.nodes, np.append(amount.ends, amount.place(np.zeros(1)))
    for column in np.unique(nodes.columns[splits]):
        first, second = inputs[:2, column]
        if abs(second - first) > 0:
            own = splits[nodes.columns[splits] == column]
            codes = nodes.codes[np.isin(nodes.codes[:, 0], own), 1]
            cuts = np.hstack([nodes.thresholds[own], codes, 0]).clip(-1e100, 1e100)
            values = samples[0] + (cuts - first) * np.diff(samples) / (second - first)
            places = np.append(places, amount.place(values[np.isfinite(values)]))
    places = np.unique(places.clip(*amount.ends))
    points = [np.rint(places) + offset for offset in (-1, 0, 1)]
    if not amount.is_whole:
        points += [places, (places[1:] + places[:-1]) / 2]
    return np.unique(np.hstack(points).clip(*amount.ends))

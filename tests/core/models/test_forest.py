from dataclasses import replace

import numpy as np
import pytest

from ceils_core.errors import InputError
from ceils_core.models import leaf_masks
from ceils_core.models.forest import MAX_DEPTH, MAX_TREES, join_trees
from ceils_core.models.nodes import LEAF, ZERO, Nodes

VALUES = [-np.inf, -1, -ZERO, 0, ZERO, 0.5, 1, 2, 2.5, 3, 70, 1e300, np.inf, np.nan]


def random_tree(random, splits, is_chain=False):
    count = 2 * splits + 1
    columns, (left, right), leaves = np.full(count, LEAF), np.zeros((2, count), dtype=int), [0]
    for child in range(1, count, 2):
        node = leaves.pop(-1 if is_chain else random.integers(len(leaves)))
        columns[node], left[node], right[node] = random.integers(3), child, child + 1
        leaves += [child, child + 1]
    thresholds = random.choice(VALUES, count)
    on_codes = np.flatnonzero(np.isnan(thresholds) & (columns != LEAF))
    codes = [(node, code) for node in on_codes for code in random.choice([0, 1, 3, 70], 2)]
    flags, codes = random.random((2, count)) < 0.5, np.array(codes, dtype=int).reshape(-1, 2)
    return Nodes(columns, thresholds, left, right, *flags, random.normal(size=count), codes)


def walk(tree, row):
    node = 0
    while tree.columns[node] != LEAF:
        x = row[tree.columns[node]]
        if np.isnan(x) or (tree.zero_is_blank[node] and abs(x) <= ZERO):
            is_left = tree.blank_left[node]
        else:
            is_left = x <= tree.thresholds[node] or [node, x] in tree.codes.tolist()
        node = tree.left[node] if is_left else tree.right[node]
    return tree.values[node]


def joined(trees):
    return join_trees(trees, np.arange(len(trees)) % 2, np.array([1.0, -2.0]), inputs=3)


@pytest.mark.parametrize("room", [leaf_masks.MAX_CELLS, 0], ids=["masks", "walking"])
def test_sums_follow_the_stated_rule(room, monkeypatch):
    monkeypatch.setattr(leaf_masks, "MAX_CELLS", room)
    monkeypatch.setattr("ceils_core.models.forest.BLOCK_CELLS", 999)
    random = np.random.default_rng(0)
    trees = [random_tree(random, splits) for splits in (0, 1, 5, 31, 32, 63, 150, 300)]
    rows = random.choice([*VALUES, -0.3, 0.7, 4], (400, 3))
    expected = [
        [sum((walk(tree, row) for tree in trees[group::2]), base) for row in rows]
        for group, base in enumerate([1.0, -2.0])
    ]
    np.testing.assert_allclose(joined(trees)(rows).T, expected, atol=1e-14)


def test_limits():
    random = np.random.default_rng(0)
    joined([random_tree(random, MAX_DEPTH, is_chain=True)])
    with pytest.raises(InputError, match="deeper than the limit of 500"):
        joined([random_tree(random, MAX_DEPTH + 1, is_chain=True)])
    with pytest.raises(InputError, match="20,001 trees, and the limit is 20,000"):
        joined([random_tree(random, 0)] * (MAX_TREES + 1))
    with pytest.raises(InputError, match="nodes, and the limit is 2,000,000"):
        joined([random_tree(random, 100)] * 10_000)


def test_a_cycle_apart_from_the_root_is_refused():
    tree = random_tree(np.random.default_rng(0), 2, is_chain=True)
    looped = replace(tree, left=np.array([1, 0, 2, 0, 0]), right=np.array([3, 0, 4, 0, 0]))
    with pytest.raises(InputError, match="in pieces"):
        joined([looped])

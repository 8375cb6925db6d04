import random

import networkx as nx
import pytest

from ceils_core.graph.layout import HEIGHT, node_width, place_nodes, scale_apart, tidy_layout


def assert_apart(points):
    boxes = [(x, y, node_width(name)) for name, (x, y) in points.items()]
    for n, (x, y, width) in enumerate(boxes):
        assert all(abs(x - a) >= (width + w) / 2 or abs(y - b) >= HEIGHT for a, b, w in boxes[:n])


@pytest.mark.parametrize("count", [2, 5, 9, 14, 41])
@pytest.mark.parametrize("density", [0, 0.03, 0.2])
def test_a_tidy_layout_has_no_overlaps_and_keeps_what_was_placed(count, density):
    draw = random.Random(count)
    names = [f"{'x' * draw.randint(0, 20)}{n}" for n in range(count)]
    graph = nx.empty_graph(names, nx.DiGraph)
    graph.add_edges_from(
        (a, b) for n, b in enumerate(names) for a in names[:n] if draw.random() < density
    )
    points = tidy_layout(graph, names[-1])
    assert set(points) == set(names)
    assert_apart(points)
    some = {name: points[name] for name in names[::2]}
    placed = place_nodes(graph, names[-1], some)
    assert some.items() <= placed.items()
    assert_apart(placed)


def test_positions_in_small_units_are_spread_out():
    points = scale_apart({"a": (0, 0), "b": (1, 0), "c": (0.5, 0.4)})
    assert_apart(points)
    assert points["b"][0] == pytest.approx(2 * points["c"][0], abs=1)

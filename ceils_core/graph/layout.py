"""Where nodes go on the page, in pixels with y pointing down."""

import itertools
import math
from collections import Counter
from collections.abc import Mapping

import networkx as nx

from ceils_core.graph.dag import Point
from ceils_core.graph.graphviz import open_graph

HEIGHT, GAP_X, GAP_Y = 46, 56, 20
LONGEST_NAME = 24
MAX_NODES_IN_RANK = 7
ASPECT_RATIO = 1.8  # Width over height of the space that a drawing should fill.
MIN_FRAME_HEIGHT, MAX_FRAME_HEIGHT = 460, 3000
ROW_WIDTHS = range(500, 2600, 100)
POINTS_AN_INCH = 72


def node_width(name: str) -> int:
    return max(108, 26 + 8 * min(len(name), LONGEST_NAME))


def place_nodes(graph: nx.DiGraph, target: str, placed: Mapping[str, Point]) -> dict[str, Point]:
    """Nodes stay where they were `placed`, with others below. With none placed, all are tidy."""
    known = {name: placed[name] for name in graph if name in placed}
    if not known:
        return tidy_layout(graph, target)
    return known | _grid([name for name in graph if name not in known], known)


def tidy_layout(graph: nx.DiGraph, target: str) -> dict[str, Point]:
    """Causes before their effects, with unconnected parts packed side by side."""
    features = [name for name in graph if name != target]
    if not graph.number_of_edges():
        positions = _ring(features) if len(features) <= 8 else _grid(features, {})
    else:
        parts = sorted(nx.weakly_connected_components(graph), key=len, reverse=True)
        linked = [part for part in parts if len(part) > 1 or target not in part]
        layouts = [[_dot_layout(graph, part, way) for part in linked] for way in ("LR", "TB")]
        packings = [_pack_in_rows(layout, width) for layout in layouts for width in ROW_WIDTHS]
        positions = min(packings, key=_frame_height)
    _, top, right, bottom = _bounding_box(positions)
    beside = round(right + GAP_X + node_width(target) / 2), round((top + bottom) / 2)
    return {target: beside} | positions


def scale_apart(positions: Mapping[str, Point]) -> dict[str, Point]:
    """Positions from a file, in any unit, scaled up just enough that no two nodes overlap.

    Gives no positions if two nodes coincide, or if the drawing would be too large.
    """
    if len(set(positions.values())) < len(positions):
        return {}
    scale = 1.0
    for (a, (ax, ay)), (b, (bx, by)) in itertools.combinations(positions.items(), 2):
        width = (node_width(a) + node_width(b)) / 2
        scale = max(scale, 1 / max(abs(ax - bx) / width, abs(ay - by) / HEIGHT, 1e-9))
    if scale > 1:
        scale *= 1.4  # Room for the arrows.
    scaled = {name: (round(x * scale), round(y * scale)) for name, (x, y) in positions.items()}
    return dict(scaled) if scaled and _frame_height(scaled) < MAX_FRAME_HEIGHT else {}


def _dot_layout(graph: nx.DiGraph, part: set[str], rankdir: str) -> dict[str, Point]:
    ids = {name: f"n{number}" for number, name in enumerate(graph) if name in part}
    if len(ids) == 1:
        return dict.fromkeys(ids, (0, 0))
    ranks = _capped_ranks(graph.subgraph(ids), list(ids))
    with open_graph() as dot:
        between_ranks = (GAP_X if rankdir == "LR" else GAP_X * 0.6) / POINTS_AN_INCH
        dot.graph_attr.update(
            rankdir=rankdir, nodesep=GAP_Y / POINTS_AN_INCH, ranksep=between_ranks
        )
        dot.node_attr.update(shape="box", fixedsize=True, label="", height=HEIGHT / POINTS_AN_INCH)
        for name, node in ids.items():
            dot.add_node(node, width=node_width(name) / POINTS_AN_INCH)
        for cause, effect in graph.out_edges(ids):
            span = ranks[effect] - ranks[cause] if ranks else 1
            dot.add_edge(ids[cause], ids[effect], minlen=span)
        dot.graph_attr.update(splines="none")  # The canvas routes its own arrows.
        dot.layout("dot")
        points = {name: dot.get_node(node).attr["pos"].split(",") for name, node in ids.items()}
    positions: dict[str, Point] = {name: (float(x), -float(y)) for name, (x, y) in points.items()}
    return _close_lanes(positions, rankdir) if ranks else positions


def _close_lanes(positions: dict[str, Point], rankdir: str) -> dict[str, Point]:
    """Graphviz leaves a lane for every long edge, which a large graph has no room for."""
    across, along = (1, 0) if rankdir == "LR" else (0, 1)
    pitch = (HEIGHT if rankdir == "LR" else max(map(node_width, positions))) + 1.5 * GAP_Y
    offsets = [point[across] for point in positions.values()]
    scale = min(1, MAX_NODES_IN_RANK * pitch / (max(offsets) - min(offsets) or 1))
    squeezed, next_free = {}, dict[float, float]()
    for name, point in sorted(positions.items(), key=lambda item: item[1][across]):
        offset = max(point[across] * scale, next_free.get(point[along], -math.inf))
        next_free[point[along]] = offset + pitch
        squeezed[name] = (point[0], offset) if rankdir == "LR" else (offset, point[1])
    return squeezed


def _capped_ranks(part: nx.DiGraph, names: list[str]) -> dict[str, int]:
    """Graphviz lets a rank grow without limit. Where one would, push its overflow further on."""
    if not nx.is_directed_acyclic_graph(part):  # Suggested edges can contradict each other.
        return {}
    generations = [sorted(nodes, key=names.index) for nodes in nx.topological_generations(part)]
    if max(map(len, generations)) <= MAX_NODES_IN_RANK:
        return {}
    ranks: dict[str, int] = {}
    filled: Counter[int] = Counter()
    for name in itertools.chain(*generations):
        earliest = max((ranks[cause] + 1 for cause in part.predecessors(name)), default=0)
        ranks[name] = next(n for n in itertools.count(earliest) if filled[n] < MAX_NODES_IN_RANK)
        filled[ranks[name]] += 1
    return ranks


def _pack_in_rows(parts: list[dict[str, Point]], width: float) -> dict[str, Point]:
    """Left to right in rows of the given width, the tallest parts first."""
    boxed = sorted(
        ((_bounding_box(part), part) for part in parts), key=lambda item: item[0][1] - item[0][3]
    )
    positions: dict[str, Point] = {}
    x = y = floor = 0.0
    for (left, top, right, bottom), part in boxed:
        if x and x + right - left > width:
            x, y = 0, floor + 1.5 * GAP_Y
        positions |= {n: (round(a - left + x), round(b - top + y)) for n, (a, b) in part.items()}
        x, floor = x + right - left + GAP_X * 0.7, max(floor, y + bottom - top)
    return positions


def _ring(names: list[str]) -> dict[str, Point]:
    """Any two nodes of a ring can be joined by a straight arrow."""
    across = max(map(node_width, names), default=0) * (0.7 + len(names) / 7)
    turns = [2 * math.pi * (n + 0.5) / len(names) for n in range(len(names))]
    return {
        name: (round(-across * math.sin(turn)), round(-(70 + 15 * len(names)) * math.cos(turn)))
        for name, turn in zip(names, turns, strict=True)
    }


def _grid(names: list[str], above: Mapping[str, Point]) -> dict[str, Point]:
    left, _, right, bottom = _bounding_box(above)
    pitch = max(map(node_width, names), default=0) + GAP_X
    across = max(int((right - left + GAP_X) // pitch), math.ceil(math.sqrt(len(names))))
    return {
        name: (
            round(left + (pitch - GAP_X) / 2 + n % across * pitch),
            round(bottom + (HEIGHT + 2 * GAP_Y) * (0.75 + n // across)),
        )
        for n, name in enumerate(names)
    }


def _bounding_box(positions: Mapping[str, Point]) -> tuple[float, float, float, float]:
    xs = [x + side * node_width(name) / 2 for name, (x, _) in positions.items() for side in (-1, 1)]
    ys = [y + side * HEIGHT / 2 for _, y in positions.values() for side in (-1, 1)]
    return (min(xs), min(ys), max(xs), max(ys)) if xs else (0, 0, 0, 0)


def _frame_height(positions: Mapping[str, Point]) -> float:
    """The height of the smallest frame of the right aspect ratio that holds the drawing."""
    left, top, right, bottom = _bounding_box(positions)
    return max((right - left) / ASPECT_RATIO, bottom - top, MIN_FRAME_HEIGHT)

"""Edits to a project's graph. Each returns a new project, or says why it can't be made."""

from collections.abc import Iterable
from dataclasses import replace

import networkx as nx

from ceils_core.graph.dag import Edge, Point, align, check_acyclic
from ceils_core.graph.layout import place_nodes, scale_apart, tidy_layout
from ceils_core.project.project import Project


def positions(project: Project) -> dict[str, Point]:
    return place_nodes(project.graph, project.target, project.positions)


def drawing(project: Project) -> nx.DiGraph:
    """The graph with each node's position, as files hold it."""
    graph = project.graph
    nx.set_node_attributes(graph, positions(project), "pos")
    return graph


def add_edge(project: Project, cause: str, effect: str) -> Project:
    graph = project.graph
    graph.add_edge(cause, effect)
    check_acyclic(graph, start=cause)
    edges = tuple(dict.fromkeys([*project.edges, (cause, effect)]))
    return replace(project, edges=edges, forbidden=project.forbidden - {(cause, effect)})


def remove_edges(project: Project, *edges: Edge) -> Project:
    return replace(project, edges=tuple(edge for edge in project.edges if edge not in edges))


def reverse_edge(project: Project, cause: str, effect: str) -> Project:
    return add_edge(remove_edges(project, (cause, effect)), effect, cause)


def forbid(project: Project, *edges: Edge) -> Project:
    """Remove these edges, and keep them from being suggested."""
    return replace(remove_edges(project, *edges), forbidden=project.forbidden.union(edges))


def set_causes(project: Project, effect: str, causes: Iterable[str]) -> Project:
    wanted = list(causes)
    for cause in set(project.graph.predecessors(effect)) - set(wanted):
        project = remove_edges(project, (cause, effect))
    for cause in wanted:
        project = add_edge(project, cause, effect)
    return project


def pin(project: Project) -> Project:
    """Fix every node where it stands, so that later edits leave it there."""
    return replace(project, positions={**project.positions, **positions(project)})


def move(project: Project, name: str, point: Point) -> Project:
    return replace(project, positions={**pin(project).positions, name: point})


def tidy_up(project: Project, suggested: Iterable[Edge] = ()) -> Project:
    """With no positions the layout follows the edges. Suggested ones need it fixed to count."""
    graph = project.graph
    extra = [(a, b) for a, b in suggested if a in graph and b in graph]
    graph.add_edges_from(extra)
    return replace(project, positions=tidy_layout(graph, project.target) if extra else {})


def adopt_graph(project: Project, graph: nx.DiGraph) -> Project:
    """The graph's nodes become the features, at its positions if it has any."""
    aligned = align(graph, project.data.columns, project.target)
    given = nx.get_node_attributes(aligned, "pos")
    shown = positions(project)
    # Positions that came from this very drawing are kept to the pixel, overlaps and all.
    unmoved = all(shown.get(name, point) == point for name, point in given.items())
    adopted = replace(
        project,
        edges=tuple(aligned.edges),
        positions=given if unmoved and given.keys() & shown.keys() else scale_apart(given),
        forbidden=project.forbidden - set(aligned.edges),
        label_column=None if project.label_column in aligned else project.label_column,
    )
    return adopted.with_features(aligned)

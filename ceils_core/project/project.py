"""A project: everything a user has chosen, as one immutable value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import networkx as nx
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.fingerprint import fingerprint
from ceils_core.graph.dag import check_acyclic
from ceils_core.graph.sketch import Edge, Point
from ceils_core.recourse.explainer import Explainer, Fit
from ceils_core.recourse.fitting import Cache, learn
from ceils_core.recourse.result import Result
from ceils_core.recourse.rules import Rule
from ceils_core.table.columns import Column
from ceils_core.types import Label, Progress


@dataclass(frozen=True, eq=False)
class Table:
    """The user's data with its fingerprint, which is worked out once."""

    frame: pd.DataFrame
    key: str

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        return cls(frame, fingerprint(frame))


@dataclass(frozen=True, eq=False)
class Project:
    """Edges and settings of a column that stops being a feature are kept, but have no effect.

    `forbidden` edges are never suggested, nor are edges from one of the `tiers` to an earlier one.
    `confirmed` holds the features whose rules the user has seen and accepted.
    """

    name: str
    table: Table
    target: str
    desired: Label
    features: tuple[str, ...]
    label_column: str | None = None
    columns: Mapping[str, Column] = field(default_factory=dict)
    edges: tuple[Edge, ...] = ()
    positions: Mapping[str, Point] = field(default_factory=dict)
    forbidden: frozenset[Edge] = frozenset()
    tiers: tuple[tuple[str, ...], ...] = ()
    rules: Mapping[str, Rule] = field(default_factory=dict)
    confirmed: frozenset[str] = frozenset()
    threshold: float = 0.5
    model: str = "neural"
    mechanisms: Mapping[str, str] = field(default_factory=dict)
    seed: int = 0
    cost: str = "l1"
    margin: float = 0.0
    about_people: bool = True
    simulated: bool = False
    credit: str = ""

    @property
    def data(self) -> pd.DataFrame:
        return self.table.frame

    @property
    def graph(self) -> nx.DiGraph:
        graph = nx.DiGraph()
        graph.add_nodes_from([*self.features, self.target])
        graph.add_edges_from(edge for edge in self.edges if edge[0] in graph and edge[1] in graph)
        return graph

    @property
    def feature_graph(self) -> nx.DiGraph:
        """The graph without the outcome, whose edges change nothing that is computed."""
        graph = self.graph
        graph.remove_node(self.target)
        return graph

    @property
    def active_rules(self) -> dict[str, Rule]:
        return {name: self.rules.get(name, Rule()) for name in self.features}

    @property
    def unconfirmed(self) -> list[str]:
        return [name for name in self.features if name not in self.confirmed]

    @property
    def feature_key(self) -> str:
        return fingerprint(self.table.key, self.features, self._settings["columns"], self.seed)

    @property
    def fit_key(self) -> str:
        return fingerprint(self.feature_key, sorted(self.feature_graph.edges), self._settings)

    @property
    def plan_key(self) -> str:
        return fingerprint(self.fit_key, self.active_rules, self.cost, self.margin)

    @property
    def _settings(self) -> dict[str, Any]:
        def of_features(settings: Mapping[str, Any]) -> dict[str, Any]:
            return {name: settings[name] for name in self.features if name in settings}

        return {
            "target": self.target,
            "desired": self.desired,
            "threshold": self.threshold,
            "model": self.model,
            "mechanisms": of_features(self.mechanisms),
            "columns": of_features(self.columns),
            "seed": self.seed,
        }

    def fit(self, cache: Cache | None = None, progress: Progress | None = None) -> Fit:
        return learn(self.data, self.graph, **self._settings, progress=progress, cache=cache)

    def explain(self, fit: Fit, rows: pd.DataFrame, **options: Any) -> Result:
        options = {"cost": self.cost, "margin": self.margin, **options}
        return Explainer(fit).explain(rows, self.active_rules, **options)

    def with_features(self, names: Iterable[str]) -> "Project":
        chosen = set(names) - {self.target, self.label_column}
        project = replace(self, features=tuple(name for name in self.data if name in chosen))
        try:
            check_acyclic(project.graph)
        except InputError:
            # The edges that a returning feature once had would now close a cycle.
            return replace(project, edges=tuple(self.graph.edges))
        return project

    def with_rule(self, name: str, rule: Rule) -> "Project":
        return replace(self, rules={**self.rules, name: rule})

    def row_labels(self, rows: pd.DataFrame) -> pd.Index:
        """What people call these rows: their ids, or else their positions in the table."""
        if self.label_column is None:
            return rows.index.rename("row")
        return pd.Index(rows[self.label_column], name=self.label_column)

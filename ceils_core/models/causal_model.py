"""The graph with a mechanism on each feature that has parents."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import networkx as nx

from ceils_core.models.mechanisms import Mechanism
from ceils_core.table.columns import Feature
from ceils_core.types import Floats


@dataclass(frozen=True, eq=False)
class CausalModel:
    features: tuple[Feature, ...]
    graph: nx.DiGraph
    mechanisms: Mapping[str, Mechanism]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {feature.name: position for position, feature in enumerate(self.features)}

    @cached_property
    def order(self) -> list[int]:
        return [self.positions[name] for name in nx.topological_sort(self.graph)]

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        return {
            self.positions[name]: [self.positions[parent.name] for parent in mechanism.parents]
            for name, mechanism in self.mechanisms.items()
        }

    @cached_property
    def formulas(self) -> list[int]:
        return [self.positions[name] for name, x in self.mechanisms.items() if x.kind == "exact"]

    def without_edges(self) -> "CausalModel":
        """Feature space: every change is a hard intervention, and nothing follows from it."""
        return CausalModel(self.features, nx.create_empty_copy(self.graph), {})

    def expected(self, j: int, values: Floats) -> Floats:
        """What feature j's mechanism gives for the parents in `values`."""
        return self.mechanisms[self.features[j].name].predict(values[:, self.parents[j]])

"""The samples that ship with the product: a folder each, with a table, a graph and settings."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ceils_core.errors import check_choice
from ceils_core.graph.files import read_graph
from ceils_core.models.goal import AtLeast
from ceils_core.project.edits.graph_edits import adopt_graph
from ceils_core.project.project import Project
from ceils_core.project.table import Table
from ceils_core.recourse.constraints.rules import Rule
from ceils_core.table.columns import Column
from ceils_core.table.io.read import read_table

SAMPLES = ("loans", "german", "adult", "law", "sachs", "synthetic")
_IN_WHEEL = Path(__file__).parent / "sample_data"
FOLDER = _IN_WHEEL if _IN_WHEEL.is_dir() else Path(__file__).parents[2] / "sample_data"


@dataclass(frozen=True)
class SampleCard:
    title: str
    summary: str
    credit: str
    simulated: bool


def sample_card(name: str) -> SampleCard:
    return SampleCard(**_settings(name)["card"])


def load_sample(name: str) -> Project:
    settings, card = _settings(name), sample_card(name)
    graph = read_graph(FOLDER / name / "graph.dot")
    project = Project(
        name=card.title,
        table=Table(read_table(FOLDER / name / "table.csv")),
        target=settings["target"],
        desired=AtLeast(settings["at_least"]) if "at_least" in settings else settings["desired"],
        features=(),
        label_column=settings.get("label_column"),
        columns={key: Column(**given) for key, given in settings.get("columns", {}).items()},
        rules={key: Rule(**given) for key, given in settings["rules"].items()},
        confirmed=frozenset(graph),
        threshold=settings.get("threshold", 0.5),
        about_people=settings.get("about_people", True),
        simulated=card.simulated,
        credit=card.credit,
    )
    return adopt_graph(project, graph)


def _settings(name: str) -> dict[str, Any]:
    check_choice("The sample", name, SAMPLES)
    settings: dict[str, Any] = json.loads((FOLDER / name / "settings.json").read_bytes())
    return settings

"""`fit`, `save` and `load`: a project as Python callers meet it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.graph.dag import align
from ceils_core.models.adapters.own_model import OwnModel
from ceils_core.models.adapters.read import dump_estimator, open_model
from ceils_core.models.fit import Fit
from ceils_core.models.fitting import learn
from ceils_core.models.goal import AtLeast, AtMost
from ceils_core.models.mechanisms import Equation
from ceils_core.models.recipe import Recipe
from ceils_core.project.project import Project
from ceils_core.project.storage.archive import MAX_FILE, from_archive, to_archive
from ceils_core.project.storage.tables import check_storable
from ceils_core.project.table import Table
from ceils_core.project.uploaded_model import Absent, Upload
from ceils_core.recourse.constraints.rules import Rule, Rules
from ceils_core.recourse.explainer import BaseExplainer, as_table
from ceils_core.recourse.result import STATUSES
from ceils_core.recourse.streaming import PlanStream, check_suffix
from ceils_core.table.columns import Column
from ceils_core.table.io.atomic import write_atomically
from ceils_core.table.io.text import read_bytes, source_name
from ceils_core.table.names import match_all
from ceils_core.types import Label, Progress, Source


class Explainer(BaseExplainer):
    """A decision model and the causal model around it, as `fit` and `load` return them.

    Its project's rules and options apply unless others are given, and its corrections to any rows.
    """

    def __init__(self, project: Project, fit: Fit) -> None:
        super().__init__(fit, replace(project.usual, prepare=project.prepare))
        self._project = project

    @property
    def data(self) -> pd.DataFrame:
        return self._project.data.copy(deep=False)

    @property
    def applicants(self) -> pd.DataFrame | None:
        table = self._project.applicants
        return table and self._project.prepare(table.frame.copy(deep=False), table.decimal)

    @property
    def rules(self) -> dict[str, Rule]:
        return self._project.active_rules

    def explain_to(
        self,
        path: str | PathLike[str],
        rows: pd.DataFrame,
        rules: Rules | None = None,
        *,
        progress: Progress | None = None,
        **options: Any,
    ) -> dict[str, int]:
        """As `explain`, but written to CSV or Parquet as it goes. Returns each status's count."""
        if not isinstance(path, str | PathLike):
            raise InputError(f"explain_to takes a path, then the rows; got {type(path).__name__}.")
        check_suffix(path := Path(path))
        explain, features = partial(self.explain, rules=rules, **options), self._fit.causal.features
        stream = PlanStream(explain, as_table(rows), features, self._project.label_column, progress)
        stream.save(path)
        return {status: stream.counts[status] for status in STATUSES}


def fit(
    data: pd.DataFrame,
    graph: nx.DiGraph,
    *,
    target: str | None = None,
    desired: Label,
    threshold: float = 0.5,
    model: Any = None,
    mechanisms: Mapping[str, str | Equation] | None = None,
    columns: Mapping[str, Column] | None = None,
    freeze_blanks: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
) -> Explainer:
    """Fit a mechanism for each feature that has parents, and a decision model unless given one.

    The features are the graph's nodes other than `target`. `desired` is one of the target's
    labels, reached when its probability exceeds `threshold`, or an `AtLeast` or `AtMost`.
    """
    model, mechanisms, columns = (
        "neural" if model is None else model,
        mechanisms or {},
        columns or {},
    )
    recipe = Recipe(target, desired, threshold, model, mechanisms, columns, freeze_blanks, seed)
    learned = learn(data, graph, recipe, progress)
    features, names = tuple(learned.causal.positions), data.columns.unique()
    project = Project(
        name="Project",
        table=Table(data.copy(deep=False)),
        target=learned.target,
        desired=learned.goal.label if learned.goal.is_label else desired,
        features=features,
        columns=_spelled(columns, names),
        edges=tuple(align(graph, names, learned.target).edges),
        threshold=threshold,
        model=model,
        mechanisms=_spelled(mechanisms, features),
        seed=learned.seed,
        blanks="freeze" if freeze_blanks else "skip",
    )
    return Explainer(project, learned)


def save(explainer: BaseExplainer, path: str | PathLike[str], rules: Rules | None = None) -> None:
    """Write the table, settings, graph, rules and fitted models to one .ceils file."""
    if not isinstance(explainer, Explainer):
        raise InputError(
            f"save takes what fit or load returns, then a path; got {type(explainer).__name__}."
        )
    project, learned = explainer._project, explainer._fit
    check_storable(project.table.frame)
    if rules is not None:
        learned.limits(rules)
        given = _spelled(rules, project.features)
        rules = {name: x if isinstance(x, Rule) else Rule(x) for name, x in given.items()}
        project = replace(project, rules=rules, confirmed=frozenset(project.features))
    mechanisms = {
        name: Absent("a Python function") if callable(choice) else choice
        for name, choice in project.mechanisms.items()
    }
    name = Path(path).stem if project.name == "Project" else project.name
    project = replace(project, name=name, model=_storable(project, learned), mechanisms=mechanisms)
    write_atomically(Path(path), to_archive(project.with_training(learned.trained)))


def load(
    source: Source, *, model: Any = None, mechanisms: Mapping[str, Equation] | None = None
) -> Explainer:
    """Open a .ceils file. A function or Keras model that it was fitted with must be given again."""
    project = read_project(source)
    stored, given = project.current_training, _spelled(mechanisms or {}, project.features)
    offered = {*given, *([] if model is None else [None])}
    for name in project.absent.keys() - offered:
        argument = "model=..." if name is None else f"mechanisms={{{name!r}: ...}}"
        what = "Its model" if name is None else f"The equation for {name!r}"
        raise InputError(
            f"{what} was {project.absent[name].kind}, which a project file can't hold. "
            f"Give it again, with ceils.load(path, {argument})."
        )
    if held := offered - project.absent.keys():
        parts = listing("model" if name is None else name for name in held)
        raise InputError(f"The project holds its own {parts}. To use another, fit again.")
    model = project.model if model is None else model
    project = replace(project, model=model, mechanisms={**project.mechanisms, **given})
    project = project.with_training(stored) if stored else project
    return Explainer(project, project.fit())


def read_project(source: Source) -> Project:
    return from_archive(read_bytes(source, MAX_FILE), source_name(source))


def _spelled(settings: Mapping[str, Any], names: Any) -> dict[str, Any]:
    matched = match_all(settings, names, "The name", "the features")
    return {name: settings[key] for key, name in matched.items()}


def _storable(project: Project, learned: Fit) -> Any:
    """A scikit-learn model is kept as skops, if it is made of types that skops can trust."""
    model, goal = project.model, learned.goal
    if isinstance(model, str | Upload):
        return model
    if hasattr(model, "predict_on_batch"):
        return Absent("a Keras model")
    if not hasattr(model, "predict"):
        return Absent("a Python function")
    if content := dump_estimator(model):
        assert isinstance(learned.model, OwnModel)
        file = open_model(content, f"{type(model).__name__}.skops")
        columns = dict(zip(file.inputs, learned.model.columns, strict=True))
        yes = (AtLeast if goal.side > 0 else AtMost)(goal.cutoff)
        for output in file.outputs:
            if str(output.label) == str(goal.label) or output.label == goal.label:
                return Upload(file, columns, output.name, yes)
    return Absent(f"a {type(model).__name__} with code of its own")

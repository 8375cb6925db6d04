"""`fit`, `save` and `load`: a project as Python callers meet it."""

import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import pandas as pd

from ceils_core.errors import InputError, listing, quote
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
from ceils_core.recourse.constraints.constraint_set import read_rules
from ceils_core.recourse.constraints.rules import Rule, Rules
from ceils_core.recourse.explainer import Explainer
from ceils_core.table.columns import Column
from ceils_core.table.io.atomic import write_atomically
from ceils_core.table.io.text import read_bytes, source_name
from ceils_core.table.names import match_all
from ceils_core.types import Label, Progress, Source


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
    """Learn how the features affect each other, and what the decision model says of them.

    Each feature with causes gets a structural equation. A decision model is trained too, unless
    you bring your own. Names of nodes, columns and labels are matched regardless of case and
    outer spaces, where that leaves no doubt.

    Parameters
    ----------
    data : DataFrame
        Rows with a blank in a feature are not learned from. Training needs 20 complete rows,
        and uses at most 250,000.
    graph : networkx.DiGraph
        An edge goes from a cause to its effect. Its nodes, other than `target`, are the features,
        so add a node even for a feature that has no edges. There may be 60.
    target : str, optional
        The outcome's column. It may be left out with a model of your own.
    desired : label, AtLeast or AtMost
        The outcome's label that counts as a yes, or a bound on a predicted number.
    threshold : float, default 0.5
        The probability that the desired label must exceed.
    model : {"neural", "logistic", "trees"} or a model of your own, default "neural"
        Yours may be a fitted scikit-learn estimator or pipeline, a Keras model, or a function
        from a DataFrame to one score a row: the desired label's probability, or a number.
    mechanisms : dict, optional
        For any feature with causes, "neural" (the default), "linear", or a function from a
        DataFrame of its causes to its expected value. For an ordered category that is a rank,
        and for a category with two levels it is the probability of the second.
    columns : dict of str to Column, optional
        Corrections to the kind, order, step or range that is inferred for a feature.
    freeze_blanks : bool, default False
        Give blanks to a model of your own and keep them as they are, instead of skipping the row.
    seed : int, default 0
        For the held-out rows, the training and the search.
    progress : function, optional
        Called with the share done and a message.

    Returns
    -------
    Explainer
        Its `explain` finds plans.

    Raises
    ------
    InputError
        If the graph has a cycle or a node that is no column, a column can't be read, or the
        model fails on the data. The message names the cause.

    Warns
    -----
    UserWarning
        If a column is left out because the graph has no node for it, or if a model of your own
        fails on a declared level that no row has.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, numpy as np, pandas as pd
    >>> random = np.random.default_rng(0)
    >>> data = pd.DataFrame({"hours": random.integers(10, 41, 500)})
    >>> data["pay"] = 20 * data["hours"] + random.integers(-50, 51, 500)
    >>> data["loan"] = np.where(data["pay"] > 500, "yes", "no")
    >>> graph = nx.DiGraph([("hours", "pay"), ("pay", "loan")])
    >>> explainer = ceils.fit(
    ...     data, graph, target="loan", desired="yes",
    ...     model="logistic", mechanisms={"pay": "linear"},
    ... )
    >>> applicant = pd.DataFrame({"hours": [15], "pay": [310]})
    >>> result = explainer.explain(applicant, {"pay": "non_actionable"})
    >>> result.status.item(), result.action["hours"].item()
    ('found', 10.0)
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
    for caution in cautions(data, learned):
        warnings.warn(caution, stacklevel=2)
    return Explainer(project, learned)


def save(explainer: Explainer, path: str | PathLike[str], rules: Rules | None = None) -> None:
    """Write the table, graph, rules and fitted models to one project file.

    The dashboard opens the same file. It holds no code, so a function or a Keras model is left
    out and must be given to `load` again.

    Parameters
    ----------
    explainer : Explainer
    path : str or path
        By custom it ends in .ceils. The file appears only once it is whole.
    rules : dict of str to Rule or str, optional
        Rules to store in place of the explainer's own.

    Raises
    ------
    InputError
        If a rule is wrong, or the table has a column that can't be stored.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd, tempfile
    >>> data = pd.DataFrame({"pay": range(30), "loan": ["no"] * 15 + ["yes"] * 15})
    >>> graph = nx.DiGraph([("pay", "loan")])
    >>> explainer = ceils.fit(data, graph, target="loan", desired="yes", model="logistic")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ceils.save(explainer, f"{folder}/loans.ceils", {"pay": "increase_only"})
    ...     again = ceils.load(f"{folder}/loans.ceils")
    >>> again.score(data).equals(explainer.score(data))
    True
    """
    if not isinstance(explainer, Explainer):
        raise InputError(
            f"save takes what fit or load returns, then a path; got {type(explainer).__name__}."
        )
    project, learned = explainer._project, explainer._fit
    assert isinstance(project, Project)
    check_storable(project.table.frame)
    if rules is not None:
        read_rules(rules, learned)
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
    """Open a project file from `save` or the dashboard. Nothing in it is run as code.

    Parameters
    ----------
    source : str, path or open file
    model : function or Keras model, optional
        The decision model, if the file could not hold it.
    mechanisms : dict of str to function, optional
        The equations that the file could not hold.

    Returns
    -------
    Explainer
        It has the project's rules and options as its defaults.

    Raises
    ------
    InputError
        If the file is damaged or from a later version, or if a model that it lacks is not given.

    Examples
    --------
    >>> import ceils_core as ceils, networkx as nx, pandas as pd, tempfile
    >>> data = pd.DataFrame({"pay": range(30), "loan": ["no"] * 15 + ["yes"] * 15})
    >>> graph = nx.DiGraph([("pay", "loan")])
    >>> explainer = ceils.fit(data, graph, target="loan", desired="yes", model="logistic")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     ceils.save(explainer, f"{folder}/loans.ceils", {"pay": "increase_only"})
    ...     again = ceils.load(f"{folder}/loans.ceils")
    >>> again.rules["pay"].mode
    'increase_only'
    """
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


def cautions(data: pd.DataFrame, learned: Fit) -> Iterator[str]:
    """What a fit leaves out that its caller may not expect."""
    used = {*learned.causal.positions, *learned.model.other_columns, learned.target}
    if unused := [name for name in data.columns.unique() if name not in used]:
        yield (
            f"The graph has no node for {listing(unused, most=60)}, so no model or plan uses "
            f"{'it' if len(unused) == 1 else 'them'}. Add a node for each column that is a feature."
        )
    for name, levels in learned.unscorable_levels.items():
        yield (
            f"No plan will make {quote(name)} {listing(levels)}: no row has that, and the model or "
            "an equation fails on it."
        )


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

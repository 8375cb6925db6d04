"""What a fit is asked for, checked against the table and the graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, check_number, quote
from ceils_core.models.decision import MODELS
from ceils_core.models.goal import AtLeast, AtMost, Goal
from ceils_core.models.mechanisms import MECHANISMS, Choice
from ceils_core.table.columns import MAX_LEVELS, Column, Feature, describe, sorted_levels
from ceils_core.table.encoding import check_columns
from ceils_core.table.formula import Formula
from ceils_core.table.names import match, match_all
from ceils_core.types import Label

MAX_FEATURES = 60


@dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `ceils.fit`. `desired` may also be a goal on an own model's score."""

    target: str | None
    desired: Label
    threshold: float
    model: Any
    mechanisms: Mapping[str, Choice]
    columns: Mapping[str, Column]
    freeze_blanks: bool
    seed: int


def checked_target(data: pd.DataFrame, recipe: Recipe) -> str | None:
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"data must be a DataFrame; got {type(data).__name__}.")
    if isinstance(recipe.model, str):
        check_choice("model", recipe.model, MODELS)
        if recipe.target is None:
            raise InputError("Training a model needs an outcome. Choose one, or bring a model.")
        if recipe.freeze_blanks:
            raise InputError("A model trained here takes no blanks, so they can't be frozen.")
    if recipe.target is None:
        return None
    target: str = match(recipe.target, data.columns.unique(), "The outcome", "the table's columns")
    return target


def describe_features(
    data: pd.DataFrame, graph: nx.DiGraph, target: str | None, columns: Mapping[str, Column]
) -> tuple[Feature, ...]:
    if len(graph) > MAX_FEATURES:
        raise InputError(f"The graph has {len(graph)} features, and the limit is {MAX_FEATURES}.")
    if not isinstance(columns, Mapping):
        raise InputError(f"columns must map features to a ceils.Column; got {quote(columns)}.")
    check_columns(data, [*graph] if target is None else [*graph, target])
    names = match_all(columns, data.columns.unique(), "The column", "the table's columns")
    overrides = {names[key]: column for key, column in columns.items()}
    return tuple(describe(data[name], overrides.get(name)) for name in data if name in graph)


def mechanism_choices(graph: nx.DiGraph, mechanisms: Mapping[str, Choice]) -> dict[str, Choice]:
    if not isinstance(mechanisms, Mapping):
        raise InputError(f"mechanisms must map features to a choice; got {quote(mechanisms)}.")
    choices: dict[str, Choice] = {name: "neural" for name in graph if graph.in_degree(name)}
    for key, name in match_all(mechanisms, graph, "The mechanism for", "the features").items():
        choice = mechanisms[key]
        if not callable(choice) and not isinstance(choice, Formula):
            check_choice(f"The mechanism for {quote(name)}, if not a function,", choice, MECHANISMS)
        if name in choices or isinstance(choice, Formula):
            choices[name] = choice
        elif not isinstance(choice, str):
            raise InputError(f"{quote(name)} has an equation but no parents. Add its edges.")
    return choices


def make_goal(data: pd.DataFrame, target: str | None, recipe: Recipe) -> Goal:
    desired, threshold = recipe.desired, recipe.threshold
    if isinstance(desired, Goal):
        return desired
    if isinstance(desired, AtLeast | AtMost):
        return Goal.of_bound(desired)
    if not 0 < check_number("threshold", threshold) < 1:
        raise InputError(f"threshold must lie between 0 and 1; got {threshold}.")
    if target is None:
        labels = tuple(np.asarray(getattr(recipe.model, "classes_", ())).tolist())
        labels, among = labels or (desired, f"not {desired}"), "the model's classes"
    elif (count := data[target].nunique()) > MAX_LEVELS:
        raise InputError(
            f"The outcome {quote(target)} has {count:,} different values, too many for "
            "labels. If it is a number, aim for at least or at most some bound."
        )
    else:
        labels, among = tuple(sorted_levels(data[target])), f"the labels of {quote(target)}"
    label = match(desired, labels, "The desired label", among)
    return Goal(float(threshold), label=label, labels=labels)

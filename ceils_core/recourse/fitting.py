"""From a table and a graph to a fit."""

import sys
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.errors import InputError, check_choice, check_number, check_whole, listing, quote
from ceils_core.fingerprint import fingerprint
from ceils_core.graph.dag import align, check_outcome_is_last
from ceils_core.models.decision import MODELS, other_inputs, train_model
from ceils_core.models.examples import split_rows
from ceils_core.models.mechanisms import MECHANISMS, Choice, fit_mechanism
from ceils_core.models.own import adopt_model
from ceils_core.recourse.fit import Fit, Trained
from ceils_core.recourse.goal import AtLeast, AtMost, Goal
from ceils_core.recourse.propagation import CausalModel
from ceils_core.table.columns import MAX_LEVELS, Column, Feature, describe, sorted_levels
from ceils_core.table.encoding import check_columns, encode
from ceils_core.table.formula import Formula
from ceils_core.table.names import match, match_all
from ceils_core.types import Floats, Indices, Label, Progress

MAX_FEATURES = 60
MOST_ROWS_LEARNED = 250_000  # More would cost memory, and change these small models little.
EXAMPLE_ROWS = 4096
Cache = MutableMapping[str, Any]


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


def learn(
    data: pd.DataFrame,
    graph: nx.DiGraph,
    recipe: Recipe,
    progress: Progress | None = None,
    cache: Cache | None = None,
    stored: Trained | None = None,
) -> Fit:
    """Train only the parts that are neither `stored` for this very recipe nor in the `cache`."""
    cache = {} if cache is None else cache
    target, seed, model = (
        _checked_target(data, recipe),
        check_whole("seed", recipe.seed, 0),
        recipe.model,
    )
    graph = align(graph, data.columns.unique(), target)
    check_outcome_is_last(graph, target)
    graph.remove_nodes_from([target])
    features = (
        stored.features if stored else _describe_features(data, graph, target, recipe.columns)
    )
    choices, goal = _mechanism_choices(graph, recipe.mechanisms), _make_goal(data, target, recipe)
    trained_here = isinstance(model, str)
    needed = [feature.name for feature in features] + (
        [target] if target is not None and trained_here else []
    )
    used, blanks, left_out = _usable_rows(data, needed, seed)
    rows = data.iloc[used]
    values = encode(features, rows)

    def report(done: int, doing: str) -> None:
        if progress:
            progress(done / (len(choices) + 1), doing)

    starting = not stored and model == "neural" and "tensorflow" not in sys.modules
    report(
        0, ("Starting TensorFlow, then fitting" if starting else "Fitting") + " the decision model"
    )
    if trained_here:
        outcome = outcome_values(rows[target], goal)
        split = split_rows(len(used), seed, strata=outcome)
        given = (features, values, outcome, goal.is_label, model)
        train = partial(train_model, *given, split, seed)
        decision = _cached(cache, stored and stored.model, train, *given, seed)
        held_out = split.held_out
    else:
        inputs = rows.drop(columns=[] if target is None else target)
        decision = adopt_model(model, features, inputs, values, goal.labels, goal.label)
        held_out = used[:0]

    fitted = {}
    for done, (name, choice) in enumerate(choices.items(), start=1):
        report(done, f"Fitting the equation for {name}")
        given_parts = (*_equation_data(features, graph, values, name), choice, seed)
        solve = partial(fit_mechanism, *given_parts)
        kept = stored and stored.mechanisms.get(name)
        fitted[name] = (
            _cached(cache, kept, solve, *given_parts) if isinstance(choice, str) else solve()
        )
    seen = np.delete(np.arange(len(used)), held_out)
    chosen = np.random.default_rng(seed).permutation(seen)[:EXAMPLE_ROWS]
    return Fit(
        target=unused_name(data) if target is None else target,
        goal=goal,
        causal=CausalModel(features, graph, fitted),
        model=decision,
        seed=seed,
        examples=values[chosen],
        example_scores=decision.score(values[chosen], other_inputs(decision, rows, chosen)),
        used=used,
        held_out=used[held_out],
        blanks=blanks,
        rows_left_out=left_out,
        freezes_blanks=recipe.freeze_blanks,
    )


def unused_name(data: pd.DataFrame) -> str:
    """What to call an outcome that is no column."""
    names = (f"outcome{' (model)' * count}" for count in range(data.shape[1] + 1))
    return next(name for name in names if name not in data)


def _checked_target(data: pd.DataFrame, recipe: Recipe) -> str | None:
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


def _usable_rows(
    data: pd.DataFrame, needed: list[str], seed: int
) -> tuple[Indices, dict[str, int], int]:
    """The rows to learn from, each column's count of blanks, and how many rows have any."""
    blanks = pd.DataFrame({name: data[name].isna().to_numpy() for name in needed})
    complete = np.flatnonzero(~blanks.any(axis=1))
    if not len(complete):
        raise InputError(
            f"Every row has a blank in one of {listing(blanks.columns[blanks.any()])}."
        )
    counts = {name: int(count) for name, count in blanks.sum().items() if count}
    used = np.sort(np.random.default_rng(seed).permutation(complete)[:MOST_ROWS_LEARNED])
    return used, counts, len(data) - len(complete)


def outcome_values(outcome: pd.Series, goal: Goal) -> Floats:
    """1 for the desired label and 0 for any other, or the outcome's numbers."""
    if goal.is_label:
        return np.asarray(outcome == goal.label, dtype=float)
    return encode([describe(outcome, Column("number"))], outcome.to_frame())[:, 0]


def _describe_features(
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


def _mechanism_choices(graph: nx.DiGraph, mechanisms: Mapping[str, Choice]) -> dict[str, Choice]:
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


def _make_goal(data: pd.DataFrame, target: str | None, recipe: Recipe) -> Goal:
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


def _equation_data(
    features: tuple[Feature, ...], graph: nx.DiGraph, values: Floats, name: str
) -> tuple[Feature, tuple[Feature, ...], Floats, Floats]:
    j = [feature.name for feature in features].index(name)
    causes = [i for i, feature in enumerate(features) if graph.has_edge(feature.name, name)]
    return features[j], tuple(features[i] for i in causes), values[:, causes], values[:, j]


def _cached(cache: Cache, stored: Any, compute: Callable[[], Any], *depends_on: object) -> Any:
    key = fingerprint(*depends_on)
    if (value := stored or cache.get(key)) is None:
        value = compute()
    cache[key] = value
    return value

"""From a table and a graph to an explainer."""

import sys
from collections.abc import Callable, Mapping, MutableMapping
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
from ceils_core.models.mechanisms import MECHANISMS, Equation, Mechanism, fit_mechanism
from ceils_core.models.own import adopt_model
from ceils_core.recourse.explainer import Explainer, Fit
from ceils_core.recourse.goal import AtLeast, AtMost, Goal
from ceils_core.recourse.propagation import CausalModel
from ceils_core.table.columns import MAX_LEVELS, Column, Feature, describe, sorted_levels
from ceils_core.table.encoding import check_columns, encode
from ceils_core.table.names import match, match_all
from ceils_core.types import Floats, Label, Progress

MAX_FEATURES = 60
EXAMPLE_ROWS = 4096
Cache = MutableMapping[str, Any]


def fit(
    data: pd.DataFrame,
    graph: nx.DiGraph,
    *,
    target: str,
    desired: Label,
    threshold: float = 0.5,
    model: Any = None,
    mechanisms: Mapping[str, str | Equation] | None = None,
    columns: Mapping[str, Column] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Explainer:
    """Fit a mechanism for each feature that has parents, and a decision model unless given one.

    The features are the graph's nodes other than `target`. `desired` is one of the target's
    labels, reached when its probability exceeds `threshold`, or an `AtLeast` or `AtMost`.
    """
    return Explainer(
        learn(data, graph, target, desired, threshold, model, mechanisms, columns, seed, progress)
    )


def learn(
    data: pd.DataFrame,
    graph: nx.DiGraph,
    target: str,
    desired: Label,
    threshold: float,
    model: Any,
    mechanisms: Mapping[str, str | Equation] | None,
    columns: Mapping[str, Column] | None,
    seed: int,
    progress: Progress | None,
    cache: Cache | None = None,
) -> Fit:
    """`fit`, reusing from `cache` each trained part whose own inputs have not changed."""
    if not isinstance(data, pd.DataFrame):
        raise InputError(f"data must be a DataFrame; got {type(data).__name__}.")
    cache = {} if cache is None else cache
    seed = check_whole("seed", seed, 0)
    model = "neural" if model is None else model
    if trained_here := isinstance(model, str):
        check_choice("model", model, MODELS)
    target = match(target, data.columns.unique(), "The outcome", "the table's columns")
    graph = align(graph, data.columns.unique(), target)
    check_outcome_is_last(graph, target)
    graph.remove_nodes_from([target])
    features = _describe_features(data, graph, target, columns or {})
    choices = _mechanism_choices(graph, mechanisms or {})
    goal = _make_goal(data[target], desired, threshold)

    values = encode(features, data)
    blanks = data[[feature.name for feature in features] + [target] * trained_here].isna()
    used = np.flatnonzero(~blanks.any(axis=1))
    if not len(used):
        raise InputError(
            f"Every row has a blank in one of {listing(blanks.columns[blanks.any()])}."
        )
    values = values[used]

    def report(done: int, doing: str) -> None:
        if progress:
            progress(done / (len(choices) + 1), doing)

    starting = model == "neural" and "tensorflow" not in sys.modules
    report(
        0, ("Starting TensorFlow, then fitting" if starting else "Fitting") + " the decision model"
    )
    if trained_here:
        outcome = outcome_values(data[target].iloc[used], goal)
        split = split_rows(len(used), seed, strata=outcome)
        train = partial(train_model, features, values, outcome, goal.is_label, model, split, seed)
        decision = _cached(cache, train, features, values, outcome, goal.is_label, model, seed)
        held_out = used[split.held_out]
    else:
        inputs = data.iloc[used].drop(columns=target)
        decision = adopt_model(model, features, inputs, values, goal.labels, goal.label)
        held_out = used[:0]

    fitted = {}
    for done, (name, choice) in enumerate(choices.items(), start=1):
        report(done, f"Fitting the equation for {name}")
        fitted[name] = _mechanism(features, graph, values, name, choice, seed, cache)
    seen = np.flatnonzero(~np.isin(used, held_out))
    chosen = np.random.default_rng(seed).permutation(seen)[:EXAMPLE_ROWS]
    others = other_inputs(decision, data, used[chosen])
    examples = values[chosen], decision.score(values[chosen], others)
    blank_counts = {name: int(count) for name, count in blanks.sum().items() if count}
    causal = CausalModel(features, graph, fitted)
    left_out = len(data) - len(used)
    return Fit(
        target, goal, causal, decision, seed, *examples, used, held_out, blank_counts, left_out
    )


def outcome_values(outcome: pd.Series, goal: Goal) -> Floats:
    """1 for the desired label and 0 for any other, or the outcome's numbers."""
    if goal.is_label:
        return np.asarray(outcome == goal.label, dtype=float)
    return encode([describe(outcome, Column("number"))], outcome.to_frame())[:, 0]


def _describe_features(
    data: pd.DataFrame, graph: nx.DiGraph, target: str, columns: Mapping[str, Column]
) -> tuple[Feature, ...]:
    if len(graph) > MAX_FEATURES:
        raise InputError(f"The graph has {len(graph)} features, and the limit is {MAX_FEATURES}.")
    if not isinstance(columns, Mapping):
        raise InputError(f"columns must map features to a ceils.Column; got {quote(columns)}.")
    check_columns(data, [*graph, target])
    names = match_all(columns, data.columns.unique(), "The column", "the table's columns")
    overrides = {names[key]: column for key, column in columns.items()}
    return tuple(describe(data[name], overrides.get(name)) for name in data if name in graph)


def _mechanism_choices(
    graph: nx.DiGraph, mechanisms: Mapping[str, str | Equation]
) -> dict[str, str | Equation]:
    if not isinstance(mechanisms, Mapping):
        raise InputError(f"mechanisms must map features to a choice; got {quote(mechanisms)}.")
    choices: dict[str, str | Equation] = {name: "neural" for name in graph if graph.in_degree(name)}
    for key, name in match_all(mechanisms, graph, "The mechanism for", "the features").items():
        choice = mechanisms[key]
        if not callable(choice):
            check_choice(f"The mechanism for {quote(name)}, if not a function,", choice, MECHANISMS)
        if name in choices:
            choices[name] = choice
        elif callable(choice):
            raise InputError(f"{quote(name)} has an equation but no parents. Add its edges.")
    return choices


def _make_goal(outcome: pd.Series, desired: Label, threshold: float) -> Goal:
    if isinstance(desired, AtLeast | AtMost):
        return Goal.of_bound(desired)
    if not 0 < check_number("threshold", threshold) < 1:
        raise InputError(f"threshold must lie between 0 and 1; got {threshold}.")
    if (count := outcome.nunique()) > MAX_LEVELS:
        raise InputError(
            f"The outcome {quote(outcome.name)} has {count:,} different values, too many for "
            "labels. If it is a number, aim for at least or at most some bound."
        )
    labels = tuple(sorted_levels(outcome))
    label = match(desired, labels, "The desired label", f"the labels of {quote(outcome.name)}")
    return Goal(float(threshold), label=label, labels=labels)


def _mechanism(
    features: tuple[Feature, ...],
    graph: nx.DiGraph,
    values: Floats,
    name: str,
    choice: str | Equation,
    seed: int,
    cache: Cache,
) -> Mechanism:
    j = [feature.name for feature in features].index(name)
    causes = [i for i, feature in enumerate(features) if graph.has_edge(feature.name, name)]
    parents = tuple(features[i] for i in causes)
    given = (features[j], parents, values[:, causes], values[:, j], choice, seed)
    train = partial(fit_mechanism, *given)
    mechanism: Mechanism = _cached(cache, train, *given) if isinstance(choice, str) else train()
    return mechanism


def _cached(cache: Cache, compute: Callable[[], Any], *depends_on: object) -> Any:
    key = fingerprint(*depends_on)
    if (value := cache.get(key)) is None:
        value = cache[key] = compute()
    return value

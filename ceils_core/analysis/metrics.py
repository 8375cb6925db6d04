"""The paper's metrics (section 5.2.2) for each row of a result, in standard units."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.models.causal_model import CausalModel
from ceils_core.recourse.actions import encode_changes
from ceils_core.recourse.result import Result
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import encode, with_typical
from ceils_core.types import Floats, Mask

METRICS = (
    "validity",
    "continuous_proximity",
    "categorical_proximity",
    "sparsity",
    "distance",
    "action_sparsity",
    "cost",
    "feasibility",
    "causal_plausibility",
    "global_feasibility",
)
SHARES = ("validity", "feasibility", "global_feasibility")


def row_metrics(causal: CausalModel, result: Result) -> pd.DataFrame:
    """By position. Validity and global feasibility cover each row that needed a plan, and the
    others each row that got one. Elsewhere, and for a kind of feature that is absent, it is NaN."""
    features, found = causal.features, (result.status == "found").to_numpy()
    before, after = (values[found] for values in _ends(features, result))
    moves, actions = _moves(features, result)[found], _actions(features, result)[found]
    shifts, pushes = _sizes(features, moves), _sizes(features, actions)
    std, mad, small = np.array([_scales(feature) for feature in features]).T
    is_category = np.array([feature.is_category for feature in features])
    feasible = np.array([not broken for broken in result.broken_rules[found]], dtype=bool)
    of_plans = {
        "validity": np.ones(len(after)),
        "continuous_proximity": _mean(shifts / mad, ~is_category),
        "categorical_proximity": _mean(1.0 * (shifts > 0), is_category),
        "sparsity": (shifts > small).sum(axis=1),
        "distance": (shifts / std).sum(axis=1),
        "action_sparsity": (pushes > small).sum(axis=1),
        "cost": (pushes / std).sum(axis=1),
        "feasibility": feasible,
        "causal_plausibility": _residuals(causal, after),
        "global_feasibility": feasible & _roots_in_domain(causal, before, after),
    }
    table = pd.DataFrame(of_plans, index=np.flatnonzero(found), dtype=float)
    table = table.reindex(range(len(found)))
    table.loc[(result.status == "not_found").to_numpy(), ["validity", "global_feasibility"]] = 0.0
    return table


def action_gap(features: Sequence[Feature], first: Result, second: Result) -> Floats:
    """The L1 distance between what two methods tell people to do; NaN unless both have a plan.

    A feature-space method tells them to make its whole change, since it knows of no knock-ons.
    """
    one, other = (
        _actions(features, result) if result.space == "latent" else _moves(features, result)
        for result in (first, second)
    )
    gaps = (_sizes(features, one - other) / [_scales(feature)[0] for feature in features]).sum(1)
    both = (first.status == "found").to_numpy() & (second.status == "found").to_numpy()
    return np.where(both, gaps, np.nan)


def _ends(features: Sequence[Feature], result: Result) -> list[Floats]:
    tables = (result.factual, result.counterfactual)
    return [with_typical(features, encode(features, table)) for table in tables]


def _moves(features: Sequence[Feature], result: Result) -> Floats:
    """From the factual to the counterfactual, coded as actions are."""
    before, after = _ends(features, result)
    return np.where(_sets_level(features), (after + 1) * (after != before), after - before)


def _actions(features: Sequence[Feature], result: Result) -> Floats:
    return np.column_stack([encode_changes(f, result.action[f.name]) for f in features])


def _sizes(features: Sequence[Feature], changes: Floats) -> Floats:
    return np.where(_sets_level(features), changes != 0, np.abs(changes))


def _sets_level(features: Sequence[Feature]) -> Mask:
    return np.array([feature.kind == "unordered" for feature in features])


def _scales(feature: Feature) -> tuple[float, float, float]:
    """Its standard deviation, its MAD, and the size that a change must exceed to be counted."""
    if feature.kind == "unordered":
        return 1.0, 1.0, 0.0
    # A change that equals the threshold must not pass it by the dust of a subtraction.
    return (
        feature.std,
        feature.mad,
        0.0 if feature.is_category else feature.small_change * (1 + 1e-9),
    )


def _mean(sizes: Floats, columns: Mask) -> Floats:
    return sizes[:, columns].mean(axis=1) if columns.any() else np.full(len(sizes), np.nan)


def _residuals(causal: CausalModel, values: Floats) -> Floats:
    """Equation 21. An unordered child adds the probability of its other levels."""
    total = np.zeros(len(values))
    for j in causal.parents if len(values) else ():
        feature, expected = causal.features[j], causal.expected(j, values)
        if feature.kind == "unordered":
            total += 1 - expected[np.arange(len(values)), values[:, j].astype(np.intp)]
        else:
            total += np.abs(values[:, j] - expected) / feature.std
    return total


def _roots_in_domain(causal: CausalModel, before: Floats, after: Floats) -> Mask:
    low, high = np.array([(feature.low, feature.high) for feature in causal.features]).T
    inside = (after >= np.minimum(low, before)) & (after <= np.maximum(high, before))
    return np.delete(inside, list(causal.parents), axis=1).all(axis=1)

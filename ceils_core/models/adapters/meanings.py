"""Which of the outcome's labels each of a model's stands for. Many models only number theirs."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ceils_core.models.quality import CLEAR, concordance
from ceils_core.table.columns import sorted_levels
from ceils_core.table.names import spelling
from ceils_core.types import Floats, Label

Order = tuple[Label, ...]


def by_name(own: Sequence[Label], labels: Sequence[Label]) -> Order:
    """The model's labels, each as the outcome spells it if it has one like it."""

    def namesake(label: Label) -> Label:
        alike = [x for x in labels if x == label] or [
            x for x in labels if spelling(x) == spelling(label)
        ]
        return alike[0] if len(alike) == 1 else label

    return tuple(map(namesake, own))


def are_codes(own: Sequence[Label], labels: Sequence[Label]) -> bool:
    """Whether the model's labels are just positions among the outcome's."""
    is_numbered = list(own) == list(range(len(own))) and len(own) == len(labels) > 1
    return is_numbered and set(by_name(own, labels)) != set(labels)


def usual_orders(outcome: pd.Series) -> list[Order]:
    """scikit-learn numbers labels in sorted order, and pandas in the order of their categories."""
    orders = sorted_levels(outcome.astype(object)), sorted_levels(outcome)
    return list(dict.fromkeys(map(tuple, orders)))


def likely_orders(chances: Floats, outcome: pd.Series, usual: list[Order]) -> list[Order]:
    """The usual orders, less any that the rows rule out. If they rule out all, the one they show.

    `chances` has a line for each row of `outcome`, and a column for each of the model's labels.
    """
    from scipy.optimize import linear_sum_assignment

    labels, known = usual[0], outcome.notna().to_numpy()
    has = [outcome[known].isin([label]).to_numpy() for label in labels]
    evidence = np.array([[concordance(x, y) for y in has] for x in chances[known].T])

    def support(order: Order) -> float:
        return float(sum(evidence[code, labels.index(x)] for code, x in enumerate(order)))

    best = tuple(labels[j] for j in linear_sum_assignment(evidence, maximize=True)[1])
    # Swapping two labels changes four of the terms.
    return [order for order in usual if support(best) - support(order) < 4 * CLEAR] or [best]

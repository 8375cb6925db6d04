"""Declared levels that no row has, and that a caller's model or equation may have no answer for."""

import numpy as np
import pandas as pd

from ceils_core.models.causal_model import CausalModel
from ceils_core.models.decision import DecisionModel, other_inputs
from ceils_core.types import Floats, Label


def unscorable_levels(
    causal: CausalModel, model: DecisionModel, rows: pd.DataFrame, values: Floats
) -> dict[str, tuple[Label, ...]]:
    """By feature, the unseen levels that raise an error when the first row is given them."""
    others = other_inputs(model, rows, np.zeros(1, dtype=np.intp))

    def fails(j: int, code: int) -> bool:
        row = values[:1].copy()
        row[0, j] = code
        try:
            model.score(row, others)
            for child in causal.parents:
                causal.expected(child, row)
        except Exception:  # Each library has its own way of refusing.
            return True
        return False

    unscorable = {}
    for j, feature in enumerate(causal.features):
        if feature.is_category:
            counts = np.bincount(values[:, j].astype(np.intp), minlength=len(feature.levels))
            if codes := [code for code in np.flatnonzero(counts == 0).tolist() if fails(j, code)]:
                unscorable[feature.name] = tuple(feature.levels[code] for code in codes)
    return unscorable

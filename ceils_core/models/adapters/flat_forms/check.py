"""Holding a flat form to its model, on rows of the data."""

import numpy as np
import pandas as pd

from ceils_core.models.decision import DecisionModel
from ceils_core.models.flat import NO_FEATURE, FlatModel
from ceils_core.types import Floats

# As shares of the numbers' size. Single precision loses a few digits on the way through a model.
SAME_INPUT, SAME_SCORE, SAME_SINGLE_SCORE = 1e-5, 1e-9, 1e-4


def is_faithful(
    flat: FlatModel, model: DecisionModel, values: Floats, others: pd.DataFrame | None
) -> bool:
    return _scores_alike(flat, model, values, others) and _reads_as_it_says(flat, values, others)


def _scores_alike(
    flat: FlatModel, model: DecisionModel, values: Floats, others: pd.DataFrame | None
) -> bool:
    outputs = flat.function(flat.inputs(values, others))
    slack = SAME_SINGLE_SCORE if model.tolerance > SAME_SCORE else SAME_SCORE
    if flat.link is None:
        chances = model.chances(values, others)
        leads, gains = (x[:, :, None] - x[:, None] for x in (chances, outputs))
        return not (gains[leads > slack] < -slack).any()
    ours, theirs = flat.link(outputs @ flat.mix), model.score(values, others)
    size = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
    return np.allclose(ours, theirs, rtol=0, atol=slack * size, equal_nan=True)


def _reads_as_it_says(flat: FlatModel, values: Floats, others: pd.DataFrame | None) -> bool:
    """Each input depends on its source alone and, unless that is irregular, lies on a line."""
    inputs = flat.inputs(values, None if others is None else others.iloc[[0] * len(values)])
    for j, column in zip(flat.sources, inputs.T, strict=True):
        source = np.zeros(len(values)) if j == NO_FEATURE else values[:, j]
        if not (known := ~np.isnan(source + column)).any():
            continue
        points, first, places = np.unique(source[known], return_index=True, return_inverse=True)
        expected = column[known][first]
        if j not in flat.irregular:
            expected = np.interp(points, points[[0, -1]], expected[[0, -1]])
        if np.abs(expected[places] - column[known]).max() > SAME_INPUT * np.abs(expected).max():
            return False
    return True

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import ceils_core as ceils
from ceils_core.models.quality import level_quality
from tests.helpers import graph_of


def said(noise):
    random = np.random.default_rng(0)
    data = pd.DataFrame({"x": random.normal(size=2000)})
    data["z"], data["y"] = data["x"].to_numpy() + random.normal(0, noise, (2, 2000))
    with warnings.catch_warnings(record=True, action="always") as caught:
        ceils.fit(
            data,
            graph_of([], [("x", "z")]),
            target="y",
            desired=ceils.AtLeast(0),
            model="logistic",
            mechanisms={"z": "linear"},
        )
    return [str(warning.message) for warning in caught]


def test_only_fits_that_explain_little_are_flagged():
    assert said(noise=1) == []  # R² is 1 / (1 + noise²).
    model, equation = said(noise=3)
    assert "predicts y poorly (R² 0." in model
    assert "explain little of z (R² 0." in equation


def test_the_auc_is_scikit_learns_with_ties():
    actual, scores = np.random.default_rng(0).integers(0, [[2], [5]], (2, 200)).astype(float)
    assert level_quality(actual, actual, scores).auc == pytest.approx(roc_auc_score(actual, scores))

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from ceils_core.models.examples import Examples
from ceils_core.models.trees import fit_trees


def test_trees_as_arrays_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(150, 3)).round(1)
    answers = 1.0 * (inputs[:, 0] * inputs[:, 1] > 0.1)
    settings = {"max_iter": 60, "max_depth": 4, "min_samples_leaf": 18}
    theirs = HistGradientBoostingClassifier(**settings).fit(inputs, answers)
    fresh = random.normal(size=(2000, 3)).round(2)
    ours = fit_trees(Examples(inputs, answers, 2), seed=0)
    assert ours(fresh)[:, 1] == pytest.approx(theirs.decision_function(fresh), abs=1e-12)

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import ceils_core as ceils
from benchmarks.graphs import dependence_of
from tests.core.analysis.examples import noise


def test_strength_is_the_partial_correlation():
    z, e1, e2 = noise(3, 20_000)
    x = z + e1
    data = pd.DataFrame({"z": z, "x": x, "y": 0.75 * x + z + e2})
    link = dependence_of(data, data).link("x", "y", ["z"])
    assert link.strength == pytest.approx(0.75 / np.hypot(0.75, 1), abs=0.01)


def test_two_categories_get_the_chi_squared_test():
    random = np.random.default_rng(1)
    data = pd.DataFrame(
        {"a": random.choice(list("pqr"), 3000), "b": random.choice(list("wxyz"), 3000)}
    )
    expected = chi2_contingency(pd.crosstab(data["a"], data["b"])).pvalue
    assert dependence_of(data, data).link("a", "b", []).p_value == pytest.approx(expected, abs=1e-3)


def test_too_few_rows_are_refused():
    data = pd.DataFrame({"a": range(10)})
    with pytest.raises(ceils.InputError, match="there are 10"):
        dependence_of(data, data)

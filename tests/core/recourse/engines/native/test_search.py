"""A quick form of benchmarks/quality.py."""

import numpy as np
import pytest

from benchmarks.references import DenseSearch, linear_case
from ceils_core.recourse.engines.native.search import NativeSearch
from tests.helpers import fitted_sample


def check(costs, reference):
    ratios = (np.asarray(costs) / np.asarray(reference))[~np.isnan(reference)]
    assert len(ratios) >= 0.8 * len(costs)
    assert not np.isnan(ratios).any()
    assert np.median(ratios) <= 1.01
    assert np.quantile(ratios, 0.95) <= 1.05
    return ratios


@pytest.mark.parametrize("name", ["synthetic", "german", "sachs", "loans", "adult"])
def test_against_a_far_longer_search(name):
    project, explainer, denied = fitted_sample(name)
    engine = NativeSearch(budget=20) if name in ("loans", "adult") else DenseSearch()
    rows, rules = denied.head(30), project.active_rules
    check(explainer.explain(rows, rules).cost, explainer.explain(rows, rules, engine=engine).cost)


@pytest.mark.parametrize("width", [20, 50])
def test_against_a_linear_program(width):
    case = linear_case(width, seed=0)
    rows = case.data[case.explainer.score(case.data) < 0.5].head(20)
    optimum = [case.optimum(row) for _, row in rows.iterrows()]
    assert check(case.explainer.explain(rows, case.rules).cost, optimum).min() >= 1 - 1e-9

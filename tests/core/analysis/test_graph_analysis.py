import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from statsmodels.stats.multitest import multipletests

import ceils_core as ceils
from benchmarks.graphs import dependence_of, is_flagged_without, simulated
from ceils_core.analysis.discovery import out_of_order, suggest_edges
from ceils_core.analysis.graph_check import check_graph, holm
from ceils_core.samples.catalogue import load_sample
from tests.helpers import graph_of


def noise(count, rows=4000):
    return np.random.default_rng(0).normal(size=(count, rows))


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


def test_holm_agrees_with_statsmodels():
    random = np.random.default_rng(0)
    for _ in range(30):
        p_values = list(random.random(8) ** 8)
        assert holm(p_values) == list(multipletests(p_values, method="holm")[0])


def test_the_check_passes_the_true_graph_and_flags_a_deleted_edge():
    truth = load_sample("loans").feature_graph
    runs = simulated(truth, 5000)
    assert sum(not check_graph(truth, run).findings for run in runs) >= 18
    assert sum(is_flagged_without(truth, ("income", "rating"), run) for run in runs) >= 18


@pytest.mark.parametrize(
    ("equation", "rows"),
    [
        (lambda a, b: np.exp(a) + np.exp(b), 190),
        (lambda a, b: np.exp(a) + np.exp(b), 2000),
        (lambda a, b: 3 * (a > 1) + b, 2000),
        (lambda a, b: a * b, 2000),
    ],
    ids=["small skewed sum", "skewed sum", "step", "product"],
)
def test_two_effects_of_the_same_causes_are_not_flagged(equation, rows):
    truth, passes = nx.DiGraph(["ac", "bc", "ad", "bd"]), 0
    for seed in range(10):
        a, b, e1, e2 = np.random.default_rng(seed).normal(size=(4, rows))
        shared = equation(a, b)
        data = pd.DataFrame(
            {"a": np.exp(a), "b": np.exp(b), "c": shared + e1 / 2, "d": shared + e2 / 2}
        )
        passes += not check_graph(truth, dependence_of(data, truth)).findings
    assert passes >= 8


@pytest.mark.parametrize(("rows", "copied"), [(600, 1), (5000, 0.25)])
def test_categories_with_many_levels_get_cramers_v(rows, copied):
    random = np.random.default_rng(0)
    a, other = random.integers(30, size=(2, rows))
    data = pd.DataFrame({"a": a, "b": np.where(random.random(rows) < copied, a, other)}).astype(str)
    (finding,) = check_graph(graph_of(data), dependence_of(data, data)).findings
    assert finding.strength == pytest.approx(copied, abs=0.04)


@pytest.mark.parametrize("order", [1, -1])
def test_a_u_shape_is_flagged_but_not_a_faint_link_or_a_constant(order):
    x, e1, e2 = noise(3, 20_000)
    data = pd.DataFrame({"x": x, "u": x**2 + e1, "faint": 0.05 * x + e2, "constant": 1})
    dependence = dependence_of(data, data)
    assert dependence.link("x", "faint", []).p_value < 1e-6
    (finding,) = check_graph(graph_of(data.columns[::order]), dependence).findings
    assert {finding.cause, finding.effect} == {"x", "u"}
    assert finding.strength > 0.7


def test_too_few_rows_are_refused():
    data = pd.DataFrame({"a": range(10)})
    with pytest.raises(ceils.InputError, match="there are 10"):
        dependence_of(data, data)


def suggested(data, edges=(), banned=()):
    found = suggest_edges(graph_of(data, edges), dependence_of(data, data), banned)
    return {f"{s.cause}{'>' if s.directed else '-'}{s.effect}" for s in found}


def test_a_collider_gives_directions():
    a, b, e1, e2 = noise(4)
    data = pd.DataFrame({"a": a, "b": b, "c": a + b + e1, "d": a + b + e1 + e2})
    assert suggested(data) == {"a>c", "b>c", "c>d"}


@pytest.mark.parametrize(
    ("edges", "banned", "expected"),
    [
        ([], [], {"a-b", "b-c"}),
        ([("a", "b")], [], {"b>c"}),
        ([], out_of_order("abc", [["c"]]), {"c>b", "b>a"}),
        ([], [("a", "b")], {"b>a", "b-c"}),
        ([], [("a", "b"), ("b", "a")], {"b-c"}),
    ],
)
def test_a_chain_has_no_direction_until_the_user_gives_one(edges, banned, expected):
    a, e1, e2 = noise(3)
    assert (
        suggested(pd.DataFrame({"a": a, "b": a + e1, "c": a + e1 + e2}), edges, banned) == expected
    )


def test_nothing_false_is_suggested_on_loans():
    project = load_sample("loans")
    truth = project.feature_graph
    assert suggested(project.data[list(truth)], truth.edges) == set()
    found = suggest_edges(nx.create_empty_copy(truth), dependence_of(project.data, truth))
    assert len(found) >= 7
    assert all(truth.to_undirected().has_edge(edge.cause, edge.effect) for edge in found)

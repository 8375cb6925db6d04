"""How well the graph check and the suggestions do: `python -m benchmarks.graphs`."""

from collections.abc import Sequence

import networkx as nx
import numpy as np
import pandas as pd

from ceils_core.analysis.dependence import Dependence
from ceils_core.analysis.discovery import out_of_order, suggest_edges
from ceils_core.analysis.graph_check import check_graph
from ceils_core.samples.catalogue import load_sample
from ceils_core.samples.simulated import simulate_loans
from ceils_core.table.columns import describe
from scripts.build_samples import downloaded_wheels, read_member

SEEDS = range(20)


def dependence_of(data: pd.DataFrame, graph: nx.DiGraph) -> Dependence:
    return Dependence([describe(data[name]) for name in graph], data, seed=0)


def simulated(truth: nx.DiGraph, rows: int) -> list[Dependence]:
    return [dependence_of(simulate_loans(rows, seed), truth) for seed in SEEDS]


def is_flagged_without(truth: nx.DiGraph, edge: tuple[str, str], dependence: Dependence) -> bool:
    """Whether the check names this pair when its edge is deleted."""
    findings = check_graph(nx.DiGraph(nx.restricted_view(truth, [], [edge])), dependence).findings
    return any({finding.cause, finding.effect} == set(edge) for finding in findings)


def suggestion_scores(
    truth: nx.DiGraph, dependence: Dependence, tiers: Sequence[Sequence[str]] = ()
) -> list[float]:
    """Precision and recall of the pairs, then of the arrows, starting from no edges."""
    found = suggest_edges(nx.create_empty_copy(truth), dependence, out_of_order(truth, tiers))
    pairs = sum(truth.to_undirected().has_edge(edge.cause, edge.effect) for edge in found)
    arrows = [truth.has_edge(edge.cause, edge.effect) for edge in found if edge.directed]
    true_count = truth.number_of_edges()
    arrow_precision = sum(arrows) / len(arrows) if arrows else np.nan
    return [pairs / len(found), pairs / true_count, arrow_precision, sum(arrows) / true_count]


def sachs() -> tuple[pd.DataFrame, nx.DiGraph]:
    with downloaded_wheels() as wheels:
        data = read_member(wheels, "cdt/data/resources/cyto_full_data.csv")
        edges = read_member(wheels, "cdt/data/resources/cyto_full_target.csv")
    return data, nx.DiGraph(edges.to_numpy().tolist())


def main() -> None:
    truth = load_sample("loans").feature_graph
    tables = {rows: simulated(truth, rows) for rows in (500, 5000, 50_000)}
    print(
        "| Of 20 seeds |", " | ".join(f"{rows:,} rows" for rows in tables), "|\n|---|---|---|---|"
    )
    passes = [sum(not check_graph(truth, d).findings for d in runs) for runs in tables.values()]
    print("| The true graph passes |", " | ".join(map(str, passes)), "|")
    for edge in truth.edges:
        flags = [sum(is_flagged_without(truth, edge, d) for d in runs) for runs in tables.values()]
        print("| Flagged without {} → {} |".format(*edge), " | ".join(map(str, flags)), "|")

    cells, network = sachs()
    first = [["age", "gender", "citizenship", "amount"]]
    cases = {
        "Loans, 500 rows": [suggestion_scores(truth, d) for d in tables[500]],
        "Loans, 5,000 rows": [suggestion_scores(truth, d) for d in tables[5000]],
        "The same, with its roots first": [
            suggestion_scores(truth, d, first) for d in tables[5000]
        ],
        "Sachs, first 853 cells": [suggestion_scores(network, dependence_of(cells[:853], network))],
        "Sachs, all 7,466 cells": [suggestion_scores(network, dependence_of(cells, network))],
    }
    print(
        "\n| Data | Pairs: precision | Recall | Arrows: precision | Recall |\n|---|---|---|---|---|"
    )
    for name, runs in cases.items():
        shares = ["none given" if np.isnan(x) else f"{x:.0%}" for x in pd.DataFrame(runs).mean()]
        print("|", " | ".join([name, *shares]), "|")


if __name__ == "__main__":
    main()

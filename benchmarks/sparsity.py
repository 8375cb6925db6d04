"""Wachter et al.'s finding that L1 changes fewer features: `python -m benchmarks.sparsity [FILE]`.

FILE is the LSAC table, with the columns race, UGPA, LSAT and ZFYA. Without it, the simulated Law
school sample is used.
"""

import sys

import networkx as nx
import pandas as pd

import ceils_core as ceils
from ceils_core.analysis.usage import is_change
from ceils_core.samples.catalogue import load_sample

FEATURES, GRADE = ["race", "UGPA", "LSAT"], "ZFYA"
COSTS = ("l1_mad", "l2_scaled", "l2")
ROWS, SEEDS = 1000, range(3)


def features_changed(data: pd.DataFrame, seed: int) -> list[float]:
    """The mean for each cost, over the denied rows that get a plan."""
    graph, goal = nx.empty_graph(FEATURES, nx.DiGraph), ceils.AtLeast(0)
    explainer = ceils.fit(data[[*FEATURES, GRADE]], graph, target=GRADE, desired=goal, seed=seed)
    rows = data[explainer.score(data) < 0].sample(ROWS, random_state=seed)
    results = (explainer.explain(rows, engine="wachter", cost=cost) for cost in COSTS)
    return [is_change(x.action[x.status == "found"]).sum(axis=1).mean() for x in results]


def main(path: str | None = None) -> None:
    if path:
        data = ceils.read_table(path)
    else:
        data = load_sample("law").data.rename(columns={"GPA": "UGPA", "first-year grade": GRADE})
    print("| Seed |", " | ".join(f"`{cost}`" for cost in COSTS), "|\n|---|---|---|---|")
    for seed in SEEDS:
        means = " | ".join(f"{mean:.2f}" for mean in features_changed(data, seed))
        print(f"| {seed} | {means} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

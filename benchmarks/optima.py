"""The native search against proved optima: `python -m benchmarks.optima lending_club.csv`."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import ceils_core as ceils
from benchmarks.lending import lending
from benchmarks.plain_milp import PlainMilp
from ceils_core.recourse.engines.engine import Engine

ROWS = 30
MILP_ROWS = 10
SECONDS = 120


def one_by_one(
    explainer: ceils.Explainer, rows: pd.DataFrame, engine: str | Engine
) -> tuple[pd.Series, float]:
    """The costs, and the processor time for a row."""
    start = time.process_time()
    costs = [explainer.explain(rows.iloc[[i]], engine=engine).cost for i in range(len(rows))]
    return pd.concat(costs), (time.process_time() - start) / len(rows)


def against_plain_milp(explainer: ceils.Explainer, rows: pd.DataFrame) -> str:
    theirs, their_time = one_by_one(explainer, rows, PlainMilp())
    ours, our_time = one_by_one(explainer, rows, "native")
    start = time.process_time()
    explainer.explain(rows)
    together = (time.process_time() - start) / len(rows)
    return (
        f"The plain MILP takes {their_time:.1f} s a row. Native takes {1000 * our_time:.0f} ms "
        f"({their_time / our_time:.0f}×), or {1000 * together:.0f} ms in a batch "
        f"({their_time / together:.0f}×). Its cost is at most {(ours / theirs).max():.3f} times."
    )


def main(path: Path) -> None:
    print("| Model | Graph | Proved | Cost ratio: median | 95th percentile | Worst |")
    print("|---|---|---|---|---|---|")
    for model in ("trees", "network"):
        for has_graph in (False, True):
            explainer, denied = lending(path, model, has_graph=has_graph)
            exact = explainer.explain(rows := denied.head(ROWS), engine="exact", seconds=SECONDS)
            proved = (explainer.explain(rows).cost / exact.cost)[exact.exhaustive]
            ratios = np.quantile(proved, [0.5, 0.95, 1])
            cells = [model, "yes" if has_graph else "no", f"{exact.exhaustive.sum()}/{ROWS}"]
            print("|", " | ".join([*cells, *(f"{x:.3f}" for x in ratios)]), "|", flush=True)
    explainer, denied = lending(path, "trees", has_graph=False)
    print("\n" + against_plain_milp(explainer, denied.head(MILP_ROWS)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

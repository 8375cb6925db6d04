"""How many rows the exact engine proves: `python -m benchmarks.proofs lending_club.csv [rows]`."""

import itertools
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.lending import lending

ROWS = 40


def measure(path: Path, model: str, has_graph: bool, count: int) -> list[str]:
    explainer, denied = lending(path, model, has_graph=has_graph)
    answers, seconds = [], []
    for place in range(count):
        start = time.perf_counter()
        answers.append(explainer.explain(denied.iloc[[place]], engine="exact").to_frame())
        seconds.append(time.perf_counter() - start)
    result = pd.concat(answers)
    gaps = (1 - result["lower_bound"] / result["cost"])[~result["exhaustive"]]
    return [
        model,
        "yes" if has_graph else "no",
        f"{result['exhaustive'].sum()}/{count}",
        f"{np.median(seconds):.1f} s",
        f"{max(seconds):.1f} s",
        f"{gaps.max():.0%}" if len(gaps) else "",
    ]


def main(path: str, count: int | str = ROWS) -> None:
    print(
        "| Model | Graph | Proved | Median time | Longest | Widest gap left |\n" + "|---" * 6 + "|"
    )
    for model, has_graph in itertools.product(("trees", "network"), (False, True)):
        print("|", " | ".join(measure(Path(path), model, has_graph, int(count))), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

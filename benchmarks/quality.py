"""How close the native search comes to far slower ones: `python -m benchmarks.quality`."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.references import DenseSearch, linear_case
from ceils_core.recourse.engines.native.search import NativeSearch
from ceils_core.samples.catalogue import load_paper_sample
from ceils_core.types import Floats

SEEDS = range(3)
ROWS = 150


def on_sample(name: str, seed: int, *, dense: bool) -> tuple[Floats, Floats]:
    project = replace(load_paper_sample(name), seed=seed)
    fit, rules = project.fit(), project.active_rules
    explainer = project.explainer(fit)
    denied = project.data[~fit.goal.is_met(explainer.score(project.data).to_numpy())]
    rows = denied.sample(ROWS, random_state=seed)
    reference = DenseSearch() if dense else NativeSearch(budget=100)
    ours, theirs = (explainer.explain(rows, rules, engine=e) for e in ("native", reference))
    return ours.cost.to_numpy(), theirs.cost.to_numpy()


def on_linear_model(width: int, seed: int) -> tuple[Floats, Floats]:
    case = linear_case(width, seed)
    rows = case.data[case.explainer.score(case.data) < 0.5].head(ROWS)
    optimum = np.array([case.optimum(row) for _, row in rows.iterrows()])
    return case.explainer.explain(rows, case.rules).cost.to_numpy(), optimum


def comparisons() -> Iterator[tuple[str, str, list[tuple[Floats, Floats]]]]:
    for name in ("synthetic", "german", "sachs"):
        yield name, "dense grids", [on_sample(name, seed, dense=True) for seed in SEEDS]
    for name in ("loans", "adult"):
        yield name, "100 times the budget", [on_sample(name, seed, dense=False) for seed in SEEDS]
    for width in (20, 50):
        yield f"{width} features", "linear program", [on_linear_model(width, s) for s in SEEDS]


def main() -> None:
    print("| Problem | Against | Plans found | Cost ratio: median | 95th percentile | Worst |")
    print("|---|---|---|---|---|---|")
    for problem, against, runs in comparisons():
        ratios = [(ours / theirs)[~np.isnan(theirs)] for ours, theirs in runs]
        found = " · ".join(f"{np.isfinite(ratio).sum()}/{len(ratio)}" for ratio in ratios)
        quantiles = [
            " · ".join(f"{np.nanquantile(ratio, level):.3f}" for ratio in ratios)
            for level in (0.5, 0.95, 1)
        ]
        print("|", " | ".join([problem, against, found, *quantiles]), "|", flush=True)


if __name__ == "__main__":
    main()

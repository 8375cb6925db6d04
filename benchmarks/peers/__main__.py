import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from xgboost import XGBClassifier

from benchmarks.peers.cases import SECONDS, Case
from benchmarks.peers.environments import OCEAN, REACHML

SAMPLES = Path(__file__).parents[2] / "sample_data"
OCEAN_ROWS, REACHML_ROWS = {"adult": 5, "lending": 3}, 10
MODELS = {
    "logistic": LogisticRegression(max_iter=2000),
    "forest": RandomForestClassifier(100, max_depth=5, random_state=0),
    "XGBoost": XGBClassifier(n_estimators=100, max_depth=4, learning_rate=0.1, n_jobs=1),
}
# For reachml, the numbers that may move, and by how many steps.
LIMITS = {
    "adult": {"age": 4, "hours": 8},
    "lending": dict.fromkeys(
        ("funded_amnt", "int_rate", "annual_inc", "revol_util", "all_util", "inq_last_6mths"), 2
    ),
}
HEADINGS = "Proved | Same answer | No plan | Median CPU seconds | Total | Faster by"


def against_ocean(cases: dict[str, Case]) -> Iterator[list[str]]:
    for name, unfitted in cases.items():
        for kind in ("forest", "XGBoost"):
            case = unfitted.fitted(clone(MODELS[kind]))
            rows, model = case.denied(OCEAN_ROWS[name]), case.model
            task = {
                "table": case.table.to_dict("list"),
                "inputs": list(case.inputs),
                "model": model if kind == "forest" else model.get_booster().save_raw("json"),
                "rows": rows,
                "seconds": SECONDS,
            }
            theirs = case.judged(rows, OCEAN.answers(task))
            yield [name, kind, *compared(case.exact(rows, dict.fromkeys(case.table)), theirs)]


def against_reachml(cases: dict[str, Case]) -> Iterator[list[str]]:
    for name, unfitted in cases.items():
        for kind in ("logistic", "forest"):
            case = unfitted.fitted(clone(MODELS[kind]))
            rows, steps = case.denied(REACHML_ROWS), LIMITS[name]
            task = {
                "matrix": case.inputs.to_numpy().tolist(),
                "inputs": list(case.inputs),
                "model": case.model,
                "rows": rows,
                "steps": steps,
            }
            theirs = case.judged(rows, REACHML.answers(task))
            ours = case.exact(rows, steps)
            yield [
                name,
                f"{kind}, {theirs['points'].median():,.0f} points",
                *compared(ours, theirs),
            ]


def compared(ours: pd.DataFrame, theirs: pd.DataFrame) -> list[str]:
    both = ours["proved"] & theirs["proved"]
    same = np.isclose(ours["cost"], theirs["cost"], rtol=1e-3)
    if not (same.all() and both.all()):
        sides = pd.concat({"ours": ours, "theirs": theirs[list(ours)]}, axis=1)
        print(sides[~(same & both)], file=sys.stderr)
    times = pd.concat([ours["seconds"], theirs["seconds"]], axis=1)
    return [
        f"{ours['proved'].sum()} · {theirs['proved'].sum()}",
        f"{(same & both).sum()}/{both.sum()}",
        f"{np.isinf(ours['cost']).sum()} · {np.isinf(theirs['cost']).sum()}",
        "{:.2f} · {:.2f}".format(*times.median()),
        "{:.1f} · {:.1f}".format(*times.sum()),
        f"{theirs['seconds'].sum() / ours['seconds'].sum():.1f}×",
    ]


def main(lending: str = "") -> None:
    cases = {"adult": Case.of(pd.read_csv(SAMPLES / "adult/table.csv"), "income", "over 50K")}
    if lending:
        cases["lending"] = Case.of(pd.read_csv(lending), "Class", "good")
    for peer, lines in ((OCEAN, against_ocean), (REACHML, against_reachml)):
        if cause := peer.why_missing():
            print(f"{peer.name} could not be installed, so it is left out: {cause}\n")
            continue
        print(f"{peer.name}\n\n| Table | Model | {HEADINGS} |\n" + "|---" * 8 + "|")
        for line in lines(cases):
            print("|", " | ".join(line), "|", flush=True)
        print()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The native engine against Alibi's proto and DiCE: `python -m benchmarks.rivals [ROWS] [SLOW]`.

The slow rivals, which take seconds a row, get only the first SLOW of the rows.
"""

import contextlib
import io
import math
import random
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ceils_core import Result, compare
from ceils_core.models.fit import Fit
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.rules import FROZEN
from ceils_core.recourse.engines.baselines.proto import proto_margin
from ceils_core.samples.catalogue import load_paper_sample
from ceils_core.table.encoding import encode
from ceils_core.types import Floats

ROWS = 40
OUR_TRIES = 5  # One is over too soon to be timed well.
DICE_METHODS = ("random", "kdtree", "genetic")
DICE_SECONDS = 10  # A row. Its genetic method never stops where there is no plan.
Method = Callable[[pd.DataFrame], Result]


@dataclass
class Classifier:
    """Our model as DiCE expects one, with the threshold moved to 0.5."""

    fit: Fit
    deadline: float = math.inf

    def predict_proba(self, table: pd.DataFrame) -> Floats:
        if time.perf_counter() > self.deadline:
            raise TimeoutError
        scores = self.fit.model.score(encode(self.fit.causal.features, table), None)
        chance = np.interp(scores, [0, self.fit.goal.cutoff, 1], [0, 0.5, 1])
        return np.column_stack([1 - chance, chance])

    def predict(self, table: pd.DataFrame) -> Floats:
        return self.predict_proba(table).argmax(axis=1)


def dice(project: Project, fit: Fit, method: str) -> Method:
    """One call a row, since a one-way rule gives each row a range of its own."""
    import dice_ml
    from raiutils.exceptions import UserConfigValidationException

    explainer, rules = project.explainer(fit), project.active_rules
    numbers = [feature for feature in fit.causal.features if not feature.is_category]
    table = project.data[explainer.features].drop(index=fit.held_out)
    data = dice_ml.Data(
        dataframe=table.assign(outcome=Classifier(fit).predict(table)),
        continuous_features=[feature.name for feature in numbers],
        outcome_name="outcome",
    )
    model = Classifier(fit)
    search = dice_ml.Dice(data, dice_ml.Model(model, backend="sklearn"), method=method)

    def one_row(row: pd.DataFrame) -> pd.DataFrame | None:
        ranges = {
            f.name: [
                row[f.name].item() if rules[f.name].mode == "increase_only" else f.low,
                row[f.name].item() if rules[f.name].mode == "decrease_only" else f.high,
            ]
            for f in numbers
        }
        free = [name for name, rule in rules.items() if rule.mode not in FROZEN]
        model.deadline = time.perf_counter() + DICE_SECONDS
        # Its ways of finding none. The genetic one raises ValueError if its population dies out.
        with contextlib.suppress(UserConfigValidationException, TimeoutError, ValueError):
            answer = search.generate_counterfactuals(
                row, 1, desired_class=1, features_to_vary=free, permitted_range=ranges
            )
            return answer.cf_examples_list[0].final_cfs_df.head(1).set_axis(row.index)
        return None

    def run(rows: pd.DataFrame) -> Result:
        random.seed(project.seed)
        np.random.seed(project.seed)
        with contextlib.redirect_stderr(io.StringIO()), contextlib.redirect_stdout(io.StringIO()):
            found = [one_row(rows.loc[[row], explainer.features]) for row in rows.index]
        return explainer.ex_post(rows, pd.concat([table.head(0), *found]), rules)

    return run


def timed(method: Method, rows: pd.DataFrame, tries: int = 1) -> tuple[Result, float]:
    """The result, and the processor time for a row."""
    method(rows.head(1))  # Imports and first-call work are not counted.
    start = time.process_time()
    results = [method(rows) for _ in range(tries)]
    return results[0], (time.process_time() - start) / len(rows) / tries


def contest(
    project: Project, fit: Fit, rival: Method, rows: pd.DataFrame, given: int, margin: float
) -> str:
    theirs, their_time = timed(rival, rows.head(given))
    native = partial(project.explainer(fit).explain, space=theirs.space, margin=margin)
    ours, our_time = native(rows.head(given)), timed(native, rows, OUR_TRIES)[1]
    # In feature space, what both sides minimise is the distance.
    metric = "cost" if theirs.space == "latent" else "distance"
    table = compare(project.explainer(fit), {"ours": ours, "theirs": theirs})
    costs = [table.at[("common", side, metric), "median"] for side in ("ours", "theirs")]
    plans = [(result.status == "found").sum() for result in (ours, theirs)]
    shown = "no common rows" if np.isnan(costs[0]) else f"{costs[0]:.2f} · {costs[1]:.2f}"
    return (
        f"{theirs.space} | {1000 * our_time:.1f} · {1000 * their_time:,.0f} | "
        f"{their_time / our_time:,.0f}× | {plans[0]} · {plans[1]} | {shown}"
    )


def main(count: int = ROWS, slow: int = ROWS) -> None:
    warnings.simplefilter("ignore")
    print("| Sample | Rival | Space | Milliseconds a row | Faster by | Plans | Median cost |")
    print("|---|---|---|---|---|---|---|")
    for name in ("german", "sachs"):
        project = load_paper_sample(name)
        fit = project.fit()
        held_out = project.data.iloc[fit.held_out]
        denied = held_out[~fit.goal.is_met(project.explainer(fit).score(held_out).to_numpy())]
        rows, margin = (
            denied.sample(count, random_state=0),
            proto_margin(fit.goal, fit.example_scores),
        )
        rivals = [(f"DiCE {way}", dice(project, fit, way), 0.0) for way in DICE_METHODS] + [
            ("proto", partial(project.explainer(fit).explain, engine="proto", space=space), margin)
            for space in ("feature", "latent")
        ]
        for title, rival, at in rivals:
            given = slow if title in ("proto", "DiCE genetic") else count
            figures = contest(project, fit, rival, rows, given, at)
            print(f"| {name} | {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

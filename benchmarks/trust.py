"""Plans carried out in the true Loans model, and how honest the intervals on fairness are."""

import networkx as nx
import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_core.samples.catalogue import load_paper_sample
from ceils_core.samples.simulated import carry_out_loans, draw_loans

SEEDS, FITTED_ROWS, APPLICANTS = range(10, 18), 1000, 100
FAIRNESS_SEEDS, GROUP_ROWS = range(20), 600


def true_success(seed: int, applicants: int, shares: tuple[float, ...]) -> pd.DataFrame:
    """A line for each method and new denied applicant with a plan, judged by the fitted model."""
    sample, (table, noise) = (
        load_paper_sample("loans"),
        draw_loans(FITTED_ROWS + 4 * applicants, seed),
    )
    explainer = ceils.fit(
        table.head(FITTED_ROWS), sample.graph, target=sample.target, desired="approved", seed=seed
    )
    rules, fresh = sample.active_rules, table.iloc[FITTED_ROWS:]
    rows = fresh[explainer.score(fresh) <= 0.5].head(applicants)
    results = {"cheapest": explainer.explain(rows, rules)}
    results |= {f"holds {x:.0%}": explainer.explain(rows, rules, holds=x) for x in shares}
    results["non-causal"] = explainer.explain(rows, rules, space="feature")
    lines = []
    for method, result in results.items():
        found, promised = rows[result.status == "found"], pd.Series(dtype=float)
        if result.space == "latent":
            after, actions = carry_out_loans(found, noise, shifts=result.action)
            promised = explainer.robustness(found, result.action.loc[found.index], rules)["holds"]
        else:
            named = result.counterfactual.where(result.counterfactual != result.factual)
            after, actions = carry_out_loans(found, noise, values=named)
        efforts = pd.Series({name: rules[name].effort for name in actions})
        cost = (actions.abs() * efforts / table.head(FITTED_ROWS)[efforts.index].std()).sum(axis=1)
        works = explainer.score(after) > 0.5
        line = pd.DataFrame({"method": method, "seed": seed, "works": works, "cost": cost})
        lines.append(line.assign(promised=promised))
    return pd.concat(lines).rename_axis("row").reset_index()


def cost_gap(seed: int, handicap: float) -> pd.Series:
    """Approval needs `x` of 10, and the model takes `handicap` off group b, which can't change."""
    random = np.random.default_rng(seed)
    data = pd.DataFrame({"group": random.choice(["a", "b"], GROUP_ROWS, p=[0.7, 0.3])})
    data["x"] = random.normal(9, 2, GROUP_ROWS).round(2)
    explainer = ceils.fit(
        data,
        nx.empty_graph(list(data), nx.DiGraph),
        desired=ceils.AtLeast(10),
        model=lambda rows: rows["x"] - handicap * (rows["group"] == "b"),
    )
    result = explainer.explain(data, {"group": "immutable"})
    return ceils.fairness(result, data["group"], reference="a", seed=seed).groups.loc["b"]


def main() -> None:
    lines = pd.concat(true_success(seed, APPLICANTS, (0.8, 0.9)) for seed in SEEDS)
    costs = lines.pivot(index=["seed", "row"], columns="method", values="cost")
    print("| Plan | Found | Holds in worlds | Really works | By seed | Median cost | Extra cost |")
    print("|---|---|---|---|---|---|---|")
    for method, own in lines.groupby("method", sort=False):
        by_seed, extra = own.groupby("seed").works.mean(), costs[method] / costs["cheapest"] - 1
        promised = f"{own.promised.mean():.1%}" * bool(own.promised.notna().any())
        print(
            f"| {method} | {len(own)}/{len(SEEDS) * APPLICANTS} | {promised} | "
            f"{own.works.mean():.1%} | "
            f"{by_seed.min():.0%} to {by_seed.max():.0%} | {own.cost.median():.2f} | "
            f"{extra.median():+.0%} |"
        )
    for handicap in (0, 1.5):
        gaps = pd.DataFrame([cost_gap(seed, handicap) for seed in FAIRNESS_SEEDS])
        covers = ((gaps.cost_gap_low <= 0) & (gaps.cost_gap_high >= 0)).sum()
        print(
            f"\nHandicap {handicap}: the gap's interval covers 0 in {covers} of {len(gaps)} seeds"
        )


if __name__ == "__main__":
    main()

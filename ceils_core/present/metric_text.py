"""The metrics' names, meanings and figures in words."""

import pandas as pd

from ceils_core.analysis.metrics import SHARES
from ceils_core.present import wording

NONE = "·"
METRICS = {
    "validity": ("Validity", "The share of rows that get a plan."),
    "continuous_proximity": (
        "Continuous proximity",
        "The mean change of the numbers, in median absolute deviations.",
    ),
    "categorical_proximity": ("Categorical proximity", "The share of the categories that change."),
    "sparsity": ("Sparsity", "How many features change by more than a small amount."),
    "distance": ("Distance", "The total change, in standard deviations."),
    "action_sparsity": ("Action sparsity", "How many features are acted on by more than that."),
    "cost": ("Cost", "The total action, in standard deviations, without efforts."),
    "feasibility": ("Feasibility", "The share of plans whose actions obey every rule."),
    "causal_plausibility": (
        "Causal plausibility",
        "How far the features end up from what their causes predict. Lower is more typical.",
    ),
    "global_feasibility": (
        "Global feasibility",
        "The share of rows with a plan that obeys every rule and keeps root causes in range.",
    ),
    "action_gap": ("Action gap", "How far its advice is from the first method's."),
}


def figure(metric: str, line: pd.Series, centre: str) -> str:
    """A line of `compare`, as a share or as its `median` or `mean` with the matching deviation."""
    if not line["rows"]:
        return NONE
    if metric in SHARES:
        return wording.share(line["mean"])
    deviation = line["mad" if centre == "median" else "std"]
    return f"{line[centre]:,.2f}" + (f" ± {deviation:,.2f}" if line["rows"] > 1 else "")

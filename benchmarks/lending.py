"""A real table of 22 features: `lending_club` from the R package modeldata, as a CSV file."""

import warnings
from pathlib import Path

import networkx as nx
import pandas as pd

import ceils_core as ceils

THRESHOLD = 0.95  # The share of good loans, so that about a third of the rows are denied.
EDGES = [
    ("annual_inc", "total_il_high_credit_limit"),
    ("num_il_tl", "total_il_high_credit_limit"),
    ("total_bal_il", "all_util"),
    ("revol_util", "all_util"),
    ("inq_last_6mths", "inq_last_12m"),
    *((cause, "int_rate") for cause in ("term", "funded_amnt", "all_util", "inq_last_6mths")),
]


def lending(path: Path, model: str, *, has_graph: bool) -> tuple[ceils.Explainer, pd.DataFrame]:
    """An explainer with "trees" or "network", and its denied rows. Any feature may be acted on."""
    data = pd.read_csv(path)
    data["sub_grade"] = pd.Categorical(data["sub_grade"], ordered=True)
    features = data.drop(columns="Class")
    graph = nx.DiGraph(EDGES * has_graph)
    graph.add_nodes_from(features)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        explainer = ceils.fit(
            data,
            graph,
            target="Class",
            desired="good",
            threshold=THRESHOLD,
            model=boosted(features, data["Class"]) if model == "trees" else "neural",
        )
    return explainer, data[explainer.score(data) <= THRESHOLD].sample(frac=1, random_state=0)


def boosted(features: pd.DataFrame, outcome: pd.Series) -> object:
    import lightgbm

    words = dict.fromkeys(features.select_dtypes(exclude="number"), "category")
    model = lightgbm.LGBMClassifier(n_estimators=100, max_depth=4, n_jobs=1, verbose=-1)
    return model.fit(features.astype(words), outcome)

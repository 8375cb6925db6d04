"""A booster scored from arrays must give what it gives for the table, and refuse the same."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.models.adapters import own_model
from ceils_core.models.decision import other_inputs
from ceils_core.table.encoding import encode

FEATURES = ["pay", "job", "branch"]


def people():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "pay": random.normal(size=400).round(3),
            "job": pd.Categorical(random.choice(["cook", "nurse", "pilot"], 400)),
            "branch": pd.Categorical(random.choice([10, 20, 30], 400)),
            "outside": random.normal(size=400),
        }
    )
    merit = table["pay"] + (table["job"] == "pilot") + (table["branch"] == 20) + table["outside"]
    table.loc[::7, ["pay", "job"]] = np.nan
    return table, (merit > 0.5).astype(int)


def boosted(library, table, outcome):
    if library == "lightgbm":
        model = pytest.importorskip(library).LGBMClassifier(n_estimators=10, n_jobs=1, verbose=-1)
    else:
        kind = pytest.importorskip(library).XGBClassifier
        model = kind(n_estimators=10, n_jobs=1, enable_categorical=True)
    return model.fit(table, outcome)


def adopted(model, table, features):
    return ceils.fit(table, nx.empty_graph(features, nx.DiGraph), desired=1, model=model)._fit.model


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_arrays_give_the_library_s_scores_without_a_table(library, monkeypatch):
    table, outcome = people()
    model = boosted(library, table, outcome)
    own = adopted(model, table, FEATURES)
    monkeypatch.delattr(own_model, "decode")
    others = other_inputs(own, table, np.arange(len(table)))
    scores = own.score(encode(own.features, table), others)
    assert scores == pytest.approx(model.predict_proba(table)[:, 1], abs=1e-6)


def test_a_number_too_large_for_the_model_is_refused_by_name():
    table, outcome = people()
    own = adopted(boosted("xgboost", table, outcome), table, list(table))
    with pytest.raises(ceils.InputError, match=r"pay.*fit in float32"):
        own.score(encode(own.features, table.assign(pay=1e60)), None)

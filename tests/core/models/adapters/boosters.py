"""A table with every awkward kind of value, and boosters saved as their libraries save them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from ceils_core.models.adapters.read import open_model

ROWS = 400


def training_table():
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "pay": random.normal(size=ROWS),
            "debt": random.choice([0, np.nan, -1.5, 0.1, 2.3, 7], ROWS),
            "job": pd.Categorical(random.choice(["z", "a b", "m", None], ROWS), ["z", "a b", "m"]),
            "flag": random.integers(0, 2, ROWS),
            "branch": pd.Categorical(random.integers(0, 40, ROWS) * 3 + 100),
        }
    )
    amount = (
        table.pay
        + table.debt.fillna(3).replace(0, 5) / 3
        + table.job.cat.codes % 2
        + table.flag
        + table.branch.cat.codes % 3
    )
    return table, (amount - amount.min() + 1).to_numpy()


TABLE, AMOUNT = training_table()
TWO, THREE = (pd.qcut(AMOUNT, count, labels=False) for count in (2, 3))


def with_values(values):
    """The table, followed by rows with each of these values in its columns of fractions."""
    extra = TABLE.sample(len(values), replace=True, random_state=0)
    return pd.concat([TABLE, extra.assign(pay=values), extra.assign(debt=values)])


def lightgbm_text(model):
    return getattr(model, "booster_", model).model_to_string().encode()


def xgboost_json(model):
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(path := Path(folder) / "model.json")
        return path.read_bytes()


def scores(content, table):
    file = open_model(content, "model")
    names = [output.name for output in file.outputs if output.source == file.outputs[0].source]
    return file.predict_all(table.set_axis(list(file.inputs), axis=1), names).squeeze()

"""Models to upload in tests."""

import os
from functools import cache

import pandas as pd
import pytest
import skops.io
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ceils_core.samples.catalogue import FOLDER

# The converter may import ONNX Runtime before the product has turned its telemetry off.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

CATEGORIES = ["gender", "citizenship"]


def loans_table():
    return pd.read_csv(FOLDER / "loans" / "table.csv")


def loans_inputs():
    return loans_table().drop(columns=["applicant", "decision"])


def one_hot(*steps):
    encoder = ColumnTransformer([("levels", OneHotEncoder(), CATEGORIES)], remainder="passthrough")
    return make_pipeline(encoder, *steps)


@cache
def loans_pipeline():
    """One-hot encoding and boosted trees on `loans_inputs()`. Shared, so don't change it."""
    trees = GradientBoostingClassifier(n_estimators=30, random_state=0)
    return one_hot(trees).fit(loans_inputs(), loans_table()["decision"])


def as_skops(model):
    return skops.io.dumps(model)


def as_onnx(model, frame, *, numbers="float32", zipmap=True):
    """A DataFrame gives an input a column, an array one matrix. `numbers=None` keeps the dtypes."""
    if isinstance(frame, pd.DataFrame):
        numeric = frame.select_dtypes("number")
        types = {c: (numbers or frame[c].dtype) if c in numeric else object for c in frame}
        example = frame.head(1).astype(types)
    else:
        example = frame[:1].astype(numbers or frame.dtype)
    options = None if zipmap else {"zipmap": False}
    return to_onnx(model, example, options=options).SerializeToString()


def to_onnx(*arguments, **options):
    # skl2onnx 1.20 cannot be imported beside scikit-learn 1.10.
    return pytest.importorskip("skl2onnx", exc_type=ImportError).to_onnx(*arguments, **options)

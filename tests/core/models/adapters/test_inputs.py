import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import ceils_core as ceils
from ceils_core.models.adapters.inputs import match_inputs
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.examples import DECISIONS, FLOAT, ROWS, built, echo, opened
from tests.model_files import (
    CATEGORIES,
)


def test_columns_of_every_type_under_altered_names():
    names = {"amount": "Credit amount", "age": "1st age (years)"}
    rows = ROWS.astype({"income": "float64", "rating": "float32"}).rename(columns=names)
    scalers = [
        (f"scale {j}", StandardScaler(), [c]) for j, c in enumerate(rows) if c not in CATEGORIES
    ]
    steps = ColumnTransformer([("levels", OneHotEncoder(), CATEGORIES), *scalers])
    model = make_pipeline(steps, LinearRegression()).fit(rows, DECISIONS == "approved")
    file = opened(model, "onnx", rows, numbers=None)
    matched = match_inputs(file.inputs, list(rows))
    assert matched["Credit_amount"] == "Credit amount"
    scores = file.predict(
        pd.DataFrame({name: rows[matched[name]] for name in matched}), "prediction"
    )
    np.testing.assert_allclose(scores, model.predict(rows), atol=1e-5)


def test_only_unambiguous_names_are_matched():
    names = ("age", "AGE", "debt_ratio", "Job_", "sex:0", "town", "_")
    file = open_model(echo(FLOAT, names=names), "model")
    columns = ["age", "Age ", "Debt ratio", "debt-Ratio", "Job?", "job", "Sex", "%%"]
    assert match_inputs(file.inputs, columns) == {
        "age": "age",
        "AGE": "Age ",
        "Job_": "Job?",
        "sex:0": "Sex",
    }


@pytest.mark.parametrize(
    ("kind", "fits", "misfit", "message"),
    [
        (TensorProto.INT64, [2.0, -3.0], 2.5, "whole numbers .* got 2.5"),
        (TensorProto.INT64, [True, False], np.nan, "whole numbers .* got a blank"),
        (TensorProto.INT32, pd.Categorical([4, 5]), 2**31, "whole numbers"),
        (TensorProto.BOOL, [0, 1], 2, "true or false"),
        (FLOAT, [0.5, np.nan], 1e300, "numbers that fit"),
        (TensorProto.DOUBLE, ["0.1", None], "many", "numbers; got 'many'"),
        (TensorProto.DOUBLE, [True, None], pd.Timestamp(0), "numbers; got 1970"),
    ],
)
def test_casting_never_changes_a_value(kind, fits, misfit, message):
    file = open_model(echo(kind), "model")
    scores = file.predict(pd.DataFrame({"x": fits}), "prediction")
    np.testing.assert_array_equal(scores, pd.Series(fits).astype(float))
    with pytest.raises(ceils.InputError, match=f"input 'x' takes {message}"):
        file.predict(pd.DataFrame({"x": [misfit]}), "prediction")


@pytest.mark.parametrize("dtype", [None, object, "category"])
def test_a_text_input_gets_values_as_they_are_spelled(dtype):
    keys = {"keys_strings": ["a", "2", "True", "nan"], "values_floats": [1.0, 2.0, 3.0, 4.0]}
    node = helper.make_node("LabelEncoder", ["x"], ["y"], domain="ai.onnx.ml", **keys)
    content = built([node], [("x", TensorProto.STRING, [None])], [("y", FLOAT, [None])])
    file = open_model(content, "model")
    for values, expected in [(["a", None], [1, 4]), ([2.0, np.nan], [2, 4]), ([True], [3])]:
        table = pd.DataFrame({"x": pd.Series(values, dtype=dtype)})
        assert file.predict(table, "prediction").tolist() == expected

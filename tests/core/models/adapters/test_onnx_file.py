import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto

from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.examples import FLOAT, check_refused, echo, offered, sigmoid


@pytest.mark.parametrize("batch", [None, "rows", 1, 4])
def test_a_sigmoid_with_any_batch_size(batch):
    file = open_model(sigmoid(batch), "model")
    assert offered(file) == [("prediction", None)]
    table = pd.DataFrame({"input 1": range(6), "input 2": [True, False] * 3})
    expected = 1 / (1 + np.exp(2 * table["input 2"] - table["input 1"]))
    np.testing.assert_allclose(file.predict(table, "prediction"), expected, atol=1e-6)


def test_a_model_that_does_not_score_rows_is_refused():
    check_refused(echo(FLOAT, (None, 3, 8, 8)), "image")
    check_refused(echo(FLOAT, (None, None)), "how many columns")
    check_refused(echo(FLOAT, gives=TensorProto.STRING), "one number a row")

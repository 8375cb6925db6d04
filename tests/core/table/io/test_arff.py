import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from tests.core.table.io.loading import load

HEAD = """% Simulated
@RELATION 'loans, simulated'

@attribute 'savings' { 'no savings', '<100', 'très, haut' , "it's" }
@ATTRIBUTE\t"net pay"\tINTEGER % a month
@attribute note string
@attribute since date "yyyy-MM-dd"
@attribute bad{1,0}
@data
"""


def test_labels_keep_their_declared_order_and_a_question_mark_is_blank():
    rows = "'très, haut',2.5,'a b',2024-01-30,0\n% A remark\n?, ?, ?, ?, 1\n{1 7, 2 c, 3 ?}\n"
    levels = ["no savings", "<100", "très, haut", "it's"]
    expected = {
        "savings": pd.Categorical(["très, haut", None, "no savings"], levels),
        "net pay": [2.5, np.nan, 7],
        "note": ["a b", np.nan, "c"],
        "since": np.array(["2024-01-30", "NaT", "NaT"], "M8[us]"),
        "bad": pd.Categorical([0, 1, 1], [1, 0]),
    }
    pd.testing.assert_frame_equal(load(HEAD + rows).frame, pd.DataFrame(expected))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD, "is empty"),
        (HEAD + "<100,1,a,?,0\nrich,1,a,?,0\n", "Line 11 .* doesn't declare"),
        (HEAD + "<100,much,a,?,0\n", "Line 10 .* text where a number"),
        (HEAD + "<100,1\n", "Line 10 .* one value for each"),
        (HEAD.replace("string", "relational"), "Line 6 .* declares a type"),
        (HEAD.replace("@attribute note", "@atribute note"), "Line 6 .* not valid ARFF"),
    ],
)
def test_a_fault_is_told_with_its_line(content, message):
    with pytest.raises(ceils.InputError, match=message):
        load(content)

import io

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import ceils_core as ceils
from ceils_core.table.io.read import load_table
from tests.core.table.io.loading import FILES, load


@pytest.mark.parametrize("name", ["people.sav", "people.zsav"])
def test_spss_labels_their_order_and_declared_blanks_are_read(name):
    loaded = load_table((FILES / name).read_bytes(), name)
    schools = pd.CategoricalDtype(["primary", "secondary", "degree", "doctorate"], ordered=True)
    expected = {
        "name": ["José", "Anna", "Li", np.nan],
        "age": [31, np.nan, 25, 58],
        "income": [1200.5, np.nan, 0.1, np.nan],
        "schooling": pd.Series(["degree", "primary", None, "secondary"], dtype=schools),
        "region": pd.Categorical(["Nord", "Süd", "Nord", "Süd"], ["Süd", "Nord"]),
        "trust": [1, 5, 10, 7],
        "since": np.array(["2024-01-30", "2023-12-01", "2020-02-29", "2021-06-15"], "M8[us]"),
    }
    pd.testing.assert_frame_equal(loaded.frame, pd.DataFrame(expected))
    assert loaded.notes[0].endswith("as blanks, in 'name', 'age', 'income', 'schooling'.")
    assert loaded.notes[1].startswith("Kept the codes in 'trust'")


@pytest.mark.parametrize("version", [114, 118])
def test_stata_labels_and_single_precision_are_read(version):
    table = pd.DataFrame({"size": [3, 1, 2], "rate": np.float32([0.1, np.nan, 2]), "id": "a"})
    labels = {"size": {1: "small", 2: "other", 3: "other"}}
    table.to_stata(file := io.BytesIO(), write_index=False, version=version, value_labels=labels)
    frame = load_table(file.getvalue(), "file").frame
    assert frame.iloc[0].tolist() == ["other (3)", 0.1, "a"]
    assert list(frame["size"].cat.categories) == ["small", "other (2)", "other (3)"]
    assert frame["rate"].isna().tolist() == [False, True, False]


def test_statas_lettered_blanks_are_no_levels(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"owns": [1, "a", 0], "pay": ["b", 2.5, 3.0]}),
        tmp_path / "file.dta",
        variable_value_labels={"owns": {0: "no", 1: "yes", "a": "refused"}},
        missing_user_values={"owns": ["a"], "pay": ["b"]},
    )
    expected = {"owns": pd.Categorical(["yes", None, "no"]), "pay": [np.nan, 2.5, 3]}
    pd.testing.assert_frame_equal(ceils.read_table(tmp_path / "file.dta"), pd.DataFrame(expected))


def test_a_file_that_is_cut_short_is_refused():
    with pytest.raises(ceils.InputError, match="is damaged"):
        load_table((FILES / "people.sav").read_bytes()[:-30], "file")


def test_text_that_starts_like_spss_is_text():
    assert list(load("$FL2,b\n" + "1,2\n" * 40).frame) == ["$FL2", "b"]

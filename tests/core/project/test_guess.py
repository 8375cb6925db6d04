import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.project.guess import id_column, new_project, with_target
from ceils_core.project.table import Table

TABLE = pd.DataFrame(
    {
        "Loan_ID": [17, 4, 9, 12, 30, 2],
        "ApplicantAge": [30, 41, 52, 23, 34, 45],
        "Sex": list("mfmfmf"),
        "mortgage": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5],
        "bank": "same",
        "Risk": ["good", "bad"] * 3,
    }
)


def test_first_guesses():
    project = new_project("loans.csv", Table(TABLE))
    assert (project.label_column, project.target, project.desired) == ("Loan_ID", "Risk", "good")
    modes = {name: rule.mode for name, rule in project.active_rules.items()}
    assert modes == {"ApplicantAge": "increase_only", "Sex": "immutable", "mortgage": "actionable"}
    assert project.unconfirmed == list(modes)


def test_distinct_measurements_are_no_id():
    assert id_column(TABLE.drop(columns="Loan_ID")) is None


def test_a_new_outcome_stops_being_a_feature():
    changed = with_target(new_project("", Table(TABLE)), "mortgage")
    assert changed.desired == ceils.AtLeast(4.5)
    assert changed.features == ("ApplicantAge", "Sex")


def test_no_one_is_sent_towards_an_unknown_level_or_a_default():
    table = pd.DataFrame({"savings": ["NA", "little", "rich"] * 2, "Default": ["yes", "no"] * 3})
    project = new_project("", Table(table))
    assert project.rules["savings"].levels == ("little", "rich")
    assert project.desired == "no"


def test_a_stray_word_makes_neither_an_id_nor_a_category():
    table = pd.DataFrame({"income": [*map(str, range(29)), "?"], "y": [0, 1] * 15})
    with pytest.raises(
        ceils.InputError, match=r"'income' is mostly numbers, but row 29 holds '\?'"
    ):
        new_project("", Table(table)).fit()


def test_a_table_with_one_useful_column_is_refused():
    with pytest.raises(ceils.InputError, match="at least two columns"):
        new_project("one.csv", Table(TABLE[["Loan_ID", "bank", "Risk"]]))

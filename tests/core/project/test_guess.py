from dataclasses import replace

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.project.edits import column_edits, guess_edits
from ceils_core.project.guess import after_mending, id_column, new_project, survey_of, with_target
from ceils_core.project.project import Project
from ceils_core.project.table import Table
from tests.core.analysis.guesses.tables import credit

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
    assert modes == {"ApplicantAge": "clock", "Sex": "immutable", "mortgage": "non_actionable"}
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


def test_a_project_starts_with_what_guess_proposes_and_can_give_it_all_up():
    project, setup = new_project("", Table(credit())), ceils.guess(credit())
    assert (project.active_rules, project.columns) == (setup.rules, setup.columns)
    assert (list(project.facts), project.mechanisms) == (setup.constraints, setup.mechanisms)
    bare = guess_edits.withdraw(project, survey_of(project).guesses)
    assert (bare.facts, bare.mechanisms, bare.columns, bare.edges) == ((), {}, {}, ())
    assert {rule.mode for rule in bare.active_rules.values()} == {"non_actionable"}


def test_the_guesses_follow_a_corrected_outcome():
    data = credit().rename(columns={"BAD": "flag"})
    data.insert(1, "recovered", data["debt"].where(data["flag"] == 1) ** 0.5)
    project = new_project("", Table(data))
    assert (project.target, "recovered" in project.features) == ("Education", True)
    project = with_target(project, "flag")
    assert ("Education" in project.features, "recovered" in project.features) == (True, False)
    assert project.columns["Education"].order == ("Not Graduate", "Graduate")


@pytest.mark.parametrize("is_accepted", [False, True])
def test_marking_a_label_as_missing_keeps_its_rows_and_drops_the_links_that_name_it(is_accepted):
    data = credit().assign(size=lambda x: x["cards"].map(lambda n: "some" if n > 2 else "unknown"))
    data["spent"] = (data["debt"] ** 0.5).where(data["size"] == "some", 0)
    data.loc[data["cards"] > 5, "size"] = "many"
    project = replace(new_project("", Table(data)), model="logistic")
    assert 'size != "unknown" or spent == 0' in project.facts
    project = guess_edits.accept(project, survey_of(project)) if is_accepted else project
    project = after_mending(project, column_edits.recode(project, "size", {"unknown": None}))
    explainer = project.explainer(project.fit())
    assert explainer.rows_left_out == 0
    assert "found" in set(explainer.explain(project.data.head(10)).status)


def test_mended_numbers_get_the_guesses_that_stray_words_hid():
    data = credit().astype({"MonthsSinceLate": str})
    data.loc[0, "MonthsSinceLate"] = "?"
    project = new_project("", Table(data))
    project = after_mending(project, column_edits.recode(project, "MonthsSinceLate", {"?": None}))
    assert project.columns["MonthsSinceLate"].special == (-7,)
    assert project.rules["MonthsSinceLate"] == ceils.Rule("clock", pace=1)


def test_a_new_name_brings_its_guess_but_keeps_a_rule_that_the_user_set():
    project = new_project("", Table(TABLE.set_axis([*"abcde", "Risk"], axis=1)))
    project = replace(project.with_rule("c", ceils.Rule()), confirmed=frozenset(project.features))
    for old, new in (("b", "age"), ("c", "sex"), ("d", "size")):
        project = column_edits.rename_and_guess_again(project, old, new)
    assert (project.rules["age"].mode, project.rules["sex"].mode) == ("clock", "actionable")
    assert project.unconfirmed == ["age", "sex"]
    found = survey_of(project)
    offered = [x.name for x in found.guesses if not guess_edits.holds(project, x)]
    assert offered == ["sex"]
    assert guess_edits.accept(project, found).unconfirmed == ["sex"]


def test_a_direction_is_asked_only_under_the_order_that_it_shows():
    project = replace(new_project("", Table(credit())), model="logistic")
    found = survey_of(project)
    (question,) = (x for x in guess_edits.open_questions(project, found) if x.order)
    project = guess_edits.answer(project, question, True)
    assert project.rules["Education"] == ceils.Rule("increase_only", pace=1 / 24)
    rules = dict.fromkeys(project.features, "immutable") | question.rules
    plans = project.explainer(project.fit()).explain(project.data.head(60), rules)
    assert set(plans.months[plans.status == "found"]) == {24}
    project = guess_edits.withdraw(project, [x for x in found.guesses if x.order])
    assert project.rules["Education"].mode == "non_actionable"
    assert question not in guess_edits.open_questions(project, found)


def test_an_accepted_link_follows_a_label_that_is_replaced():
    data = credit().assign(size=lambda x: x["cards"].map(lambda n: "some" if n > 2 else "few"))
    data["spent"] = (data["debt"] ** 0.5).where(data["size"] == "some", 0)
    data.loc[data["cards"] > 5, "size"] = "many"
    project = new_project("", Table(data))
    project = guess_edits.accept(project, survey_of(project))
    expected = {str(x).replace('"few"', '"small"') for x in project.facts}
    project = after_mending(project, column_edits.recode(project, "size", {"few": "small"}))
    assert 'size != "small" or spent == 0' in project.facts
    assert set(map(str, project.facts)) == expected


@pytest.mark.parametrize("listed", [None, [(0, 0, 1), (1, 1, 0)]])
def test_a_group_that_loses_a_column_still_binds_the_others_and_can_be_lifted(listed):
    data = pd.DataFrame({"a": [0, 1] * 10, "b": [0, 1] * 10, "c": [1, 0] * 10, "y": [0, 1] * 10})
    group = ceils.Together(["a", "b", "c"], listed)
    rules = {"b": ceils.Rule("immutable")}
    project = Project(
        "", Table(data), "y", 1, ("a", "b"), model="logistic", rules=rules, policies=(group,)
    )
    project = replace(project, threshold=0.3)
    explainer = project.explainer(project.fit())
    assert explainer.explain(data.head(1)).status.item() == "not_found"
    assert project.policies_without(explainer.way_out(data.head(1)).lifted) == ()

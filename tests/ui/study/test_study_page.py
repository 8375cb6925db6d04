"""The Study page and a participant's link, through the real entry point."""

from dataclasses import replace

import pytest

from ceils_core import InputError, Rule
from ceils_core.project.project import Project
from ceils_core.project.storage.snapshot import to_snapshot
from ceils_core.study import participants, studies
from ceils_core.study.cases import denied_rows
from ceils_core.study.database import default_database
from ceils_core.study.design import Question
from ceils_core.study.export import Responses, platform_ids
from ceils_core.study.template import QUESTIONS, first_design
from tests.dashboard import go, labelled, plain, start, unescaped
from tests.studies import carry_on, draft, join, opened, small_sample


@pytest.fixture
def database():
    return default_database()


@pytest.fixture
def hosted(monkeypatch):
    monkeypatch.setenv("CEILS_PASSWORD", "a phrase for this test")


def press(app, label):
    labelled(app.button, label).click().run()
    assert not app.exception
    return app


def study_page(study=None, tab=None, project=None):
    app = start()
    if project:
        app.session_state["project"] = project
    go(app, "study")
    if study:
        app.query_params["number"] = str(study.id)
        keep_tab(app, study, tab).run()
    return app


def keep_tab(app, study, tab):
    """AppTest forgets the open tab after each run."""
    if tab:
        app.session_state[f"{'draft' if study.state == 'draft' else 'study'}-tabs-{study.id}"] = tab
    return app


def text(app):
    return " ".join(plain(x.value) for x in app.html if "<style" not in x.value)


def test_a_new_draft_is_ready_and_can_be_copied_and_deleted(database):
    app = press(study_page(project=small_sample("loans")[0]), "New study")
    (first,) = studies.listed(database)
    assert (first.design.faults, len(first.design.rows), list(app.warning)) == ([], 4, [])
    press(app, "Copy")
    assert [x.design.name for x in studies.listed(database)] == [
        "Loans study (copy)",
        "Loans study",
    ]
    press(app, "Delete it")
    assert studies.listed(database) == [first]


def test_a_bad_setting_is_undone_and_explained(database):
    app = study_page(study := draft(database), "Recruiting")
    labelled(app.text_input, "Return address").set_value("javascript:alert(1)")
    keep_tab(app, study, "Recruiting").run()
    assert "starting https://" in unescaped(app.error[0])
    assert studies.listed(database) == [study]


def test_questions_can_be_moved_and_removed(database):
    app = study_page(study := draft(database), "Questions")
    for key in ("arrow_upward-doable", "delete-fair"):
        keep_tab(app, study, "Questions").button(key).click().run()
    assert [x.name for x in studies.listed(database)[0].design.asked("case")] == ["doable", "clear"]


def test_a_draft_takes_up_the_open_project_when_asked(database):
    project, study = small_sample("loans")[0], draft(database)
    assert not study_page(study, project=project).warning
    app = study_page(study, project=project.with_rule("age", Rule("immutable")))
    assert "age " in text(app)
    press(app, "Use the open project")
    assert "age " not in text(app)


def test_a_preview_stores_nothing(database):
    app = study_page(study := draft(database, instructions="Read <b>this</b>."), "Preview")
    press(keep_tab(app, study, "Preview"), "I agree")
    assert "Read <b>this</b>." in text(app)
    assert participants.everyone(database, study) == []
    assert studies.listed(database) == [study]


@pytest.mark.parametrize(("slot", "is_causal"), [(1, True), (4, False)])
def test_a_preview_shows_the_slot_asked_for(database, slot, is_causal):
    study = draft(database, instructions="", questions=[QUESTIONS[1]])
    app = study_page(study, "Preview")
    labelled(app.number_input, "Slot").set_value(slot)
    keep_tab(app, study, "Preview").run()
    press(keep_tab(app, study, "Preview"), "I agree")
    assert ("What follows" in text(app)) == is_causal


def test_a_draft_warns_when_its_two_plans_are_the_same(database):
    project, fit = small_sample("law")  # No feature that can change causes another.
    design = first_design("Test").changed(rows=denied_rows(project, fit)[:2].tolist())
    study = studies.create(database, design, to_snapshot(project, fit))
    assert "little to compare" in study_page(study, "Open").warning[0].value


def test_a_study_opens_only_behind_a_password(database):
    app = study_page(draft(database), "Open")
    assert labelled(app.button, "Open the study").disabled
    assert "CEILS_PASSWORD" in app.info[0].value


@pytest.mark.parametrize(("within", "finished"), [(True, 0), (True, 1), (False, 1), (False, 4)])
def test_results_need_no_project_and_show_no_blanks(database, within, finished):
    study = opened(database, within=within)
    for _ in range(finished):
        carry_on(database, study, join(database, study))
    assert labelled(study_page(study).metric, "Finished").value == str(finished)
    app = study_page(study, "Results")
    assert not app.exception
    assert len(app.get("plotly_chart")) == (5 if finished else 0)
    assert ("too little data" in text(app)) == bool(finished)  # They all answer alike.
    assert not any(blank in text(app) for blank in ("nan", "None"))


def test_the_researcher_can_delete_one_participant(database):
    study = opened(database)
    for _ in range(2):
        join(database, study)
    app = study_page(study, "Export")
    labelled(keep_tab(app, study, "Export").selectbox, "Participant").set_value(2).run()
    press(keep_tab(app, study, "Export"), "Delete participant 2")
    assert list(Responses(database, study).participants().index) == [1]


def test_a_full_study_can_be_given_more_places(database):
    study = opened(database, places=1)
    join(database, study)
    with pytest.raises(InputError, match="full"):
        join(database, study)
    labelled(study_page(study).number_input, "Places").set_value(2).run()
    assert join(database, study).number == 2


@pytest.mark.parametrize("simulated", [True, False])
def test_opening_sums_up_the_study_and_warns_of_real_rows(database, simulated):
    project, fit = small_sample("loans")
    frozen = to_snapshot(replace(project, simulated=simulated), fit)
    app = study_page(studies.create(database, draft(database).design, frozen), "Open")
    assert "2 cases, on 7 pages" in text(app)
    assert ["real people" in x.value for x in app.warning] == [True] * (not simulated)


def test_ids_are_offered_only_on_request(database):
    app = study_page(study := opened(database), "Export")
    assert len(app.get("download_button")) == 4
    labelled(keep_tab(app, study, "Export").toggle, "I need").set_value(True).run()
    assert app.get("download_button")[4].proto.label == "platform-ids.csv"


@pytest.mark.usefixtures("hosted")
def test_wrong_and_closed_links_are_refused_politely(database):
    study = opened(database)
    for address in [
        {"study": study.token[:-1]},
        {"study": draft(database).token},
        {"study": study.token, "participant": studies.new_token()},
    ]:
        app = start(**address)
        assert ([x.value for x in app.title], list(app.button)) == (
            ["Sorry, this link doesn't work"],
            [],
        )
    studies.set_open(database, study, False)
    assert "has closed" in start(study=study.token).info[0].value


@pytest.mark.usefixtures("hosted")
def test_nothing_is_stored_before_consent_or_kept_after_withdrawal(database):
    study = opened(database, instructions="")
    app = press(start(study=study.token, PROLIFIC_PID="worker-1"), "I don't agree")
    assert participants.everyone(database, study) == []
    press(app, "I agree")
    assert set(app.query_params) == {"study", "participant"}
    app.segmented_control[0].set_value("5").run()
    assert list(Responses(database, study).answers()["answer"]) == ["5"]
    assert list(platform_ids(database, study)["platform_id"]) == ["worker-1"]
    assert press(app, "Delete my answers").title[0].value == "You have withdrawn"
    assert Responses(database, study).answers().empty
    assert platform_ids(database, study).empty


@pytest.mark.usefixtures("hosted")
@pytest.mark.parametrize("condition", ["causal", "non_causal", "none", "causal_adjustable"])
def test_a_case_shows_its_frozen_plan_without_a_search(database, monkeypatch, condition):
    study = opened(database, 1, conditions=[condition])
    person = carry_on(database, study, join(database, study), pages=2)
    monkeypatch.delattr(Project, "explain")
    app = start(study=study.token, participant=person.token)
    assert not app.error
    assert "The answer is no" in text(app)
    assert ("What you do" in text(app)) == (condition != "none")
    assert ("What follows" in text(app)) == condition.startswith("causal")
    assert any("Impossible" in x.options for x in app.segmented_control) == (
        "adjustable" in condition
    )


@pytest.mark.usefixtures("hosted")
def test_a_list_must_be_answered_and_is_kept_as_written(database):
    options = ("**Wait**", "<b>Complain</b>")
    question = Question(name="then", stage="case", kind="options", text="Then?", options=options)
    study = opened(database, 1, conditions=["none"], questions=[question], instructions="")
    app = start(study=study.token, participant=join(database, study).token)
    assert "Still to answer" in press(app, "Finish").warning[0].value
    app.radio[0].set_value(options[1])
    assert press(app, "Finish").title[0].value == "Thank you"
    assert list(Responses(database, study).answers()["answer"]) == [options[1]]


@pytest.mark.usefixtures("hosted")
def test_the_end_has_the_debrief_the_code_and_the_way_back(database):
    study = opened(
        database,
        debrief="*Why*",
        completion_code="C0DE",
        redirect="http://127.0.0.1/done?code={id}",
    )
    person = carry_on(database, study, join(database, study, "a&b"))
    app = start(study=study.token, participant=person.token)
    assert "*Why*" in text(app)
    assert (app.code[0].value, app.get("link_button")[0].proto.url) == (
        "C0DE",
        "http://127.0.0.1/done?code=a%26b",
    )


@pytest.mark.usefixtures("hosted")
def test_a_participant_is_not_told_about_the_database(monkeypatch, tmp_path):
    monkeypatch.setenv("CEILS_DATABASE", f"sqlite:///{tmp_path}/absent/studies.sqlite")
    app = start(study=studies.new_token())
    assert "can't be reached just now" in app.warning[0].value
    assert not app.info

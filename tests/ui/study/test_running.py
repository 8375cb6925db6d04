import pytest

from ceils_core import InputError
from ceils_core.study.export import Responses
from tests.dashboard import labelled
from tests.studies import carry_on, join, opened
from tests.ui.study.browsing import keep_tab, press, study_page, text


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


def test_ids_are_offered_only_on_request(database):
    app = study_page(study := opened(database), "Export")
    assert len(app.get("download_button")) == 4
    labelled(keep_tab(app, study, "Export").toggle, "I need").set_value(True).run()
    assert app.get("download_button")[4].proto.label == "platform-ids.csv"

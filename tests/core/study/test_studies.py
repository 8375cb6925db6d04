import pytest

from ceils_core import InputError
from ceils_core.study import schema, studies
from tests.core.study.examples import count
from tests.studies import (
    carry_on,
    draft,
    good_cases,
    join,
    opened,
)


def test_closing_turns_away_all_but_those_under_way(database):
    study = opened(database)
    busy, idler = join(database, study), join(database, study)
    studies.set_open(database, study, False)
    with pytest.raises(InputError, match="has closed"):
        join(database, study)
    assert carry_on(database, study, busy).status == "finished"
    database.now.seconds += 9999
    with pytest.raises(InputError, match="has closed"):
        carry_on(database, study, idler)
    studies.delete(database, study)
    assert [x.name for x in schema.metadata.sorted_tables if count(database, x)] == ["ceils_schema"]


def test_only_a_draft_can_change_and_only_an_opened_study_has_a_link(database):
    stale = draft(database)
    assert studies.by_token(database, stale.token) is None
    studies.edit(database, stale, lambda design: design.changed(title="One tab"))
    study = studies.edit(database, stale, lambda design: design.changed(places=5))
    assert (study.design.title, study.design.places) == ("One tab", 5)
    with pytest.raises(InputError, match="just been changed"):
        studies.launch(database, stale, good_cases()[:2])
    study = studies.launch(database, study, good_cases()[:2])
    assert studies.by_token(database, study.token).cases == tuple(good_cases()[:2])
    assert studies.by_token(database, study.token + "\0") is None
    with pytest.raises(InputError, match="can't change"):
        studies.edit(database, stale, lambda design: design)
    with pytest.raises(InputError, match="can't change"):
        studies.replace_project(database, stale, b"", [])
    with pytest.raises(InputError, match="Close the study"):
        studies.delete(database, study)

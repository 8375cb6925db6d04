"""The participants in both databases are scripted."""

import shutil
from contextlib import closing

import pytest

from ceils_core.project.storage.snapshot import from_snapshot
from ceils_core.study import participants, studies
from ceils_core.study.database import Database
from ceils_core.study.export import Responses, platform_ids
from ceils_core.table.io.write import to_csv
from tests.helpers import STORED
from tests.released.golden import RELEASE, assert_result_holds
from tests.studies import Clock, carry_on

RELEASED, OLDER = RELEASE / "workspace" / "studies.sqlite", STORED / "studies-version-1.sqlite"


@pytest.fixture(params=[RELEASED, OLDER], ids=["released", "older"])
def database(request, tmp_path):
    clock = Clock()
    clock.seconds += 600
    with closing(Database(f"sqlite:///{shutil.copy(request.param, tmp_path)}", clock)) as database:
        yield database


@pytest.fixture
def study(database):
    (study,) = studies.listed(database)
    return study


@pytest.mark.parametrize("database", [RELEASED], ids=["released"], indirect=True)
def test_every_export_is_as_it_was(database, study):
    responses = Responses(database, study)
    exports = {
        "answers": responses.answers(),
        "events": responses.events(),
        "participants": responses.participants(),
        "platform-ids": platform_ids(database, study),
    }
    for name, table in exports.items():
        assert to_csv(table) == (RELEASE / f"study-{name}.csv").read_text("utf-8"), name


@pytest.mark.parametrize("database", [OLDER], ids=["older"], indirect=True)
def test_the_older_answers_are_as_they_were(database, study):
    expected = OLDER.with_suffix(".csv").read_text("utf-8")
    assert to_csv(Responses(database, study).answers()) == expected


def test_the_plans_that_participants_saw_hold(database, study):
    project, fit = from_snapshot(studies.project_snapshot(database, study))
    assert study.cases
    for case in study.cases:
        row = project.data.iloc[[case.row]]
        shown = case.plans["causal"].result(fit, row).to_frame()
        assert_result_holds(project.explainer(fit), row, shown)


def test_a_participant_who_was_midway_can_finish(database, study):
    (midway,) = (x for x in participants.everyone(database, study) if x.status == "in_progress")
    assert carry_on(database, study, midway).status == "finished"

import shutil

import pytest

from ceils_core.project.storage.snapshot import from_snapshot
from ceils_core.study import participants, studies
from ceils_core.study.database import Database
from ceils_core.study.export import Responses
from ceils_core.table.io.write import to_csv
from tests.helpers import STORED
from tests.studies import Clock, carry_on


def test_a_version_1_database_gives_the_same_answers_and_plans(tmp_path):
    """Its participants are scripted."""
    database = Database(
        f"sqlite:///{shutil.copy(STORED / 'studies-version-1.sqlite', tmp_path)}", Clock()
    )
    (study,) = studies.listed(database)
    expected = (STORED / "studies-version-1.csv").read_text(encoding="utf-8")
    assert to_csv(Responses(database, study).answers()) == expected
    project, fit = from_snapshot(studies.project_snapshot(database, study))
    row, plan = project.data.iloc[[study.cases[0].row]], study.cases[0].plans["causal"]
    after = plan.result(fit, row).counterfactual
    assert project.explainer(fit).explain(after).score_before.iloc[0] == pytest.approx(
        plan.score_after
    )
    assert carry_on(database, study, participants.everyone(database, study)[1]).status == "finished"

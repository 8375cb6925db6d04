import csv
import io
from dataclasses import replace

import pytest

from ceils_core.study.codebook import FILES, codebook
from ceils_core.study.database import Database
from ceils_core.study.export import Responses, platform_ids
from ceils_core.table.io.write import to_csv
from tests.studies import Clock, carry_on, first_answers, good_cases, join, opened, session_of


@pytest.fixture
def database():
    return Database("sqlite://", Clock(), min)


def read(table):
    return list(csv.DictReader(io.StringIO(to_csv(table))))


def test_cases_that_share_an_id_stay_apart_in_the_export(database):
    study = opened(database)
    carry_on(database, study, join(database, study))
    study = replace(study, cases=tuple(x.changed(label="Ann") for x in study.cases))
    names = {f"Ann (row {case.row})" for case in study.cases}
    assert set(Responses(database, study).answers()["case"].dropna()) == names
    assert set(codebook(study).loc["case", "name"]) == names


def test_a_choice_is_exported_as_the_kind_of_plan_on_that_side(database):
    study = opened(database)
    person = carry_on(database, study, join(database, study), pages=5)
    seen = []
    for _ in range(2):
        seen.append((session := session_of(database, study, person)).show().plans[0].kind)
        session.confirm({"preferred": "Plan A"})
    lines = [x for x in read(Responses(database, study).answers()) if x["kind"] == "choice"]
    assert (
        [x["answer"] for x in lines]
        == [x["plan_a"] for x in lines]
        == seen
        == ["causal", "non_causal"]
    )


def test_events_hold_the_plans_shown_the_rule_changes_and_the_timings(database):
    study = opened(database, 1, conditions=["causal_adjustable"])
    session = session_of(database, study, carry_on(database, study, join(database, study), pages=2))
    for seconds in (4, 8):  # The second time round is a refresh.
        session.show()
        database.now.seconds += seconds
        session.adjust({"income": "impossible"}, ())
    assert (session.show().marks, session.show().plans) == ({"income": "impossible"}, ())
    session.confirm(first_answers(session.page))
    responses = Responses(database, study)
    assert [
        (x["event"], x["seconds"], x["rules"], x["plan"]) for x in read(responses.events())[4:]
    ] == [
        ("shown", "0", "", good_cases()[0].plans["causal"].text),
        ("adjusted", "4", "income: impossible", ""),
        ("confirmed", "12", "", ""),
    ]
    last = read(responses.answers())[-1]
    assert (last["page_seconds"], last["time"]) == ("12", "2027-01-15T08:00:12.000+00:00")


def test_ids_stay_apart_formulas_stay_text_and_the_codebook_is_complete(database):
    study, typed = opened(database), '=HYPERLINK("x")\n<b>età</b>, "so"'
    person = join(database, study, "@worker")
    carry_on(
        database,
        study,
        person,
        lambda page: first_answers(page) | ({"comments": typed} if page.stage == "after" else {}),
    )
    responses = Responses(database, study)
    tables = [responses.answers(), responses.participants(), responses.events(), codebook(study)]
    assert not any(secret in to_csv(x) for x in tables for secret in ("@worker", person.token))
    assert [x["answer"] for x in read(tables[0]) if x["kind"] == "text"] == ["'" + typed]
    assert read(platform_ids(database, study)) == [
        {"participant": "1", "platform_id": "'@worker", "status": "finished"}
    ]
    described = {line["name"] for line in read(codebook(study))}
    assert described >= {name for columns in FILES.values() for name in columns}
    assert described >= {x[name] for x in read(tables[0]) for name in ("question", "case")} - {""}

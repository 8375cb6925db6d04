"""Every test with `url` or `database` runs on SQLite and on PostgreSQL."""

import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlalchemy as sql

from ceils_core import InputError
from ceils_core.study import export, participants, schema, studies
from ceils_core.study.database import Database, default_database
from ceils_core.study.export import Responses, platform_ids
from ceils_core.study.participant_session import ParticipantSession
from ceils_core.study.template import QUESTIONS
from tests.studies import (
    THREE,
    Clock,
    carry_on,
    draft,
    empty_database,
    good_cases,
    join,
    opened,
    session_of,
)

LONG_ID = "5f3c9a7e1b2d4c6e8a0b1c2d"


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def database(url):
    with closing(Database(url, Clock(), min)) as database:
        yield database


def count(database, table):
    return database.rows(sql.select(sql.func.count()).select_from(table))[0][0]


def at_once(how_many, work):
    gate = threading.Barrier(how_many)

    def released(number):
        gate.wait()
        return work(number)

    with ThreadPoolExecutor(how_many) as pool:
        return list(pool.map(released, range(how_many)))


@pytest.mark.parametrize(
    ("within", "conditions", "names"),
    [(True, THREE, "fair clear"), (False, (*THREE, "causal_adjustable"), "comments preferred")],
    ids=["within", "between"],
)
def test_thirty_at_once_lose_and_duplicate_nothing(url, database, within, conditions, names):
    design = {"conditions": conditions, "within": within, "instructions": ""}
    questions = [question for question in QUESTIONS if question.name in names.split()]
    study = opened(database, 3 if within else 1, questions=questions, **design)

    def scripted_participant(me):
        own, token, sent = servers[me % 2], studies.new_token(), []
        person = participants.join(own, study, token, f"id{me}")
        assert participants.join(own, study, token, f"id{me}") == person
        while (session := session_of(own, study, person)).participant.status != "finished":
            page, given = session.participant.page + 1, {}
            for question in session.page.questions:
                options = question.allowed or [f"Words of {me}"]
                given[question.name] = kept = options[(me + page) % len(options)]
                if question.kind == "choice":
                    kept = session.page.trial.sides[options.index(kept)]
                sent.append((f"id{me}", page, question.name, kept))
            session.show()
            session.confirm(given)
            session.confirm(given)
        return sent

    with closing(Database(url)) as one, closing(Database(url)) as other:
        servers = (one, other)
        sent = [answer for answers in at_once(30, scripted_participant) for answer in answers]
    responses = Responses(database, study)
    lines = responses.answers().join(platform_ids(database, study)["platform_id"])
    stored = lines[["platform_id", "page", "question", "answer"]].itertuples(index=False, name=None)
    assert sorted(stored) == sorted(sent)
    assert len(sent) == 30 * (6 if within else 2)
    assert set(range(28)) < {person.slot for person in responses.everyone} < set(range(33))
    sizes = Counter(person.trials[0].condition for person in responses.everyone)
    assert sorted(sizes.values()) == ([10, 10, 10] if within else [7, 7, 8, 8])
    assert count(database, schema.events) == 2 * sum(x.page for x in responses.everyone)


def test_conditions_are_drawn_at_random_within_each_round():
    study = opened(database := Database("sqlite://"), within=False)
    slots = [join(database, study).slot for _ in range(60)]
    assert [slot // 2 for slot in slots] == [number // 2 for number in range(60)]
    assert {slot % 2 for slot in slots[::2]} == {0, 1}  # Fails by chance once in 2**29 runs.


def test_an_export_never_catches_a_page_half_confirmed(database, monkeypatch):
    study = opened(database, instructions="")
    session = ParticipantSession(database, study, join(database, study))
    session.answer({"familiar": "1"})
    change_of_mind = threading.Thread(target=session.confirm, args=[{"familiar": "7"}])
    read = export._by_participant

    def read_then_dawdle(*arguments):
        rows = read(*arguments)
        if not change_of_mind.ident:
            change_of_mind.start()
            change_of_mind.join(0.3)
        return rows

    monkeypatch.setattr(export, "_by_participant", read_then_dawdle)
    for expected in (["1", 0], ["7", 1]):
        lines = Responses(database, study).answers()
        change_of_mind.join()
        assert lines[["answer", "confirmed"]].to_numpy().tolist() == [expected]


def test_many_can_be_first_to_use_a_database(url):
    at_once(6, lambda _: Database(url).close())
    with closing(Database(url)) as database:
        assert count(database, schema.versions) == 1


def test_tabs_that_race_join_once_and_confirm_once(database):
    study = opened(database, instructions="")
    people = at_once(6, lambda _: join(database, study, LONG_ID))
    assert len({person.token for person in people}) == 1
    session = ParticipantSession(database, study, people[0])
    at_once(6, lambda n: session.confirm({"familiar": str(n + 1)}))
    assert (count(database, schema.answers), count(database, schema.events)) == (1, 1)
    kept = list(Responses(database, study).answers()["answer"])
    session.answer({"familiar": "7"})
    assert list(Responses(database, study).answers()["answer"]) == kept
    assert session_of(database, study, people[0]).participant.page == 1


def test_answers_are_kept_before_the_page_is_confirmed_and_are_checked(database):
    study = opened(database)
    session = session_of(database, study, carry_on(database, study, join(database, study), pages=2))
    session.answer({"fair": "3"})
    session.answer({"fair": "4", "clear": "1"})
    session.answer({"clear": ""})
    assert session.show().answers == {"fair": "4"}
    with pytest.raises(InputError, match="Please answer 'I know what"):
        session.confirm({})
    for wrong in ({"fair": "8"}, {"comments": "Too early"}):
        with pytest.raises(InputError, match="not an answer"):
            session.answer(wrong)
    lines = Responses(database, study).answers()
    assert lines[["question", "confirmed"]].to_numpy().tolist() == [["familiar", 1], ["fair", 0]]


def test_an_abandoned_slot_is_given_out_again_and_its_owner_can_still_finish(database):
    study = opened(database, within=False, places=2, idle_minutes=10)
    finisher, idler = carry_on(database, study, join(database, study)), join(database, study)
    database.now.seconds += 599
    with pytest.raises(InputError, match="full"):
        join(database, study)
    database.now.seconds += 2
    newcomer = join(database, study)
    assert (finisher.slot, newcomer.slot, newcomer.trials) == (0, 1, idler.trials)
    assert carry_on(database, study, idler).status == "finished"
    assert Responses(database, study).participants()["slot"].fillna(0).tolist() == [1, 0, 2]


def test_someone_who_returns_in_time_keeps_their_slot(database):
    study = opened(database)
    idler = join(database, study)
    database.now.seconds += 9999
    assert session_of(database, study, idler).participant.status == "abandoned"
    assert carry_on(database, study, idler, pages=1).slot == 0
    assert join(database, study).slot == 1


def test_withdrawing_deletes_everything_and_frees_the_slot(database):
    study = opened(database)
    person = carry_on(database, study, join(database, study, "worker-7"), pages=3)
    other_tab = session_of(database, study, person)
    assert count(database, schema.answers) == 4
    participants.withdraw(database, study, person)
    other_tab.show()
    other_tab.answer({"fair": "1"})
    tables = (schema.answers, schema.events, schema.platform_ids)
    assert [count(database, table) for table in tables] == [0, 0, 0]
    assert session_of(database, study, person).participant.status == "withdrawn"
    assert Responses(database, study).participants().empty
    assert join(database, study).slot == 0


def test_a_withdrawn_id_leaves_the_sqlite_file(workspace):
    study = opened(database := default_database())
    person, file = join(database, study, "worker-7"), workspace / "studies.sqlite"
    assert b"worker-7" in file.read_bytes()
    participants.withdraw(database, study, person)
    assert b"worker-7" not in file.read_bytes()


def test_only_an_unguessable_id_resumes(database):
    study = opened(database)
    assert participants.admit(database, study, LONG_ID) is None
    assert count(database, schema.participants) == 0
    person = join(database, study, LONG_ID)
    assert participants.admit(database, study, LONG_ID) == person
    join(database, study, "17")
    with pytest.raises(InputError, match="already been started"):
        join(database, study, "17")
    with pytest.raises(InputError, match="can't be read"):
        join(database, study, "a\0b")
    assert participants.by_token(database, opened(database), person.token) is None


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


def test_a_newer_database_is_refused(url, database):
    with database.transaction() as connection:
        connection.execute(schema.versions.update().values(version=schema.VERSION + 1))
    with pytest.raises(InputError, match="newer"):
        Database(url)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("hunter2", "must look like"),
        ("mysql://me:hunter2@127.0.0.1/x", "must look like"),
        ("postgresql://me:a@hunter2@127.0.0.1/x", "%40"),
        ("postgresql://me:hunter2@127.0.0.1:port/x", "must look like"),
        ("postgresql://me:hunter2@127.0.0.1/x", "pip install"),
        ("sqlite://studies.sqlite", "must look like"),
        ("sqlite://", "in memory"),
        ("sqlite:///:memory:", "in memory"),
    ],
)
def test_a_bad_url_or_a_missing_driver_is_explained(url, message, monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    monkeypatch.setenv("CEILS_DATABASE", url)
    with pytest.raises(InputError, match=message) as refusal:
        default_database()
    assert "hunter2" not in str(refusal.value)


def test_a_wrong_password_is_not_shown(tmp_path):
    with empty_database("postgresql", tmp_path) as url:
        wrong = sql.make_url(url).set("postgresql+psycopg2", "nobody", "hunter2")
        with pytest.raises(InputError, match=r"Can't use the study database.*nobody") as refusal:
            Database(wrong.render_as_string(hide_password=False))
    assert "hunter2" not in str(refusal.value)


def test_a_damaged_file_is_explained_and_left_alone(workspace):
    (file := workspace / "studies.sqlite").write_bytes(b"Not a database, but worth keeping.")
    with pytest.raises(InputError, match=r"not a database .*studies\.sqlite"):
        default_database()
    assert file.read_bytes() == b"Not a database, but worth keeping."

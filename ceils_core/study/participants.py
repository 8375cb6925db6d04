"""Joining a study, being found again, and withdrawing."""

import re
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import quote

import sqlalchemy as sql

from ceils_core.errors import InputError
from ceils_core.study import schema, studies
from ceils_core.study.counterbalancing import Trial, open_slots, trials_of
from ceils_core.study.database import Database
from ceils_core.study.schema import participants, platform_ids
from ceils_core.study.studies import Study

Status = Literal["in_progress", "finished", "abandoned", "withdrawn"]
# Prolific's ids and UUIDs. Resuming by a shorter id would let a guess take someone's place.
UNGUESSABLE = re.compile(r"(-?[0-9a-fA-F]){24,}")
LONGEST_ID = 200
CLOSED = "This study has closed. Thank you for your interest."
FULL = "This study is full at the moment. Thank you for your interest."
TAKEN = (
    "This study has already been started with your id. To carry on, go back to the tab that you "
    "started in, or find its address in your browser's history."
)


@dataclass(frozen=True)
class Participant:
    """`page` counts the pages confirmed. `slot` is None once it has been given up or away."""

    id: int
    number: int
    token: str
    slot: int | None
    trials: tuple[Trial, ...]
    page: int
    status: Status
    started: float | None
    last_seen: float | None

    @property
    def holds_slot(self) -> bool:
        return self.slot is not None and self.status != "abandoned"


def read(connection: sql.Connection, study: Study, now: float, **match: Any) -> list[Participant]:
    query = participants.select().filter_by(study=study.id, **match).order_by("number")
    found = []
    for row in connection.execute(query):
        idle = row.state == "in_progress" and now - row.last_seen > 60 * study.design.idle_minutes
        trials = tuple(map(Trial.model_validate, row.trials))
        status: Status = "abandoned" if idle else row.state
        progress = (row.page, status, row.started, row.last_seen)
        found.append(Participant(row.id, row.number, row.token, row.slot, trials, *progress))
    return found


def everyone(database: Database, study: Study) -> list[Participant]:
    with database.transaction() as connection:
        return read(connection, study, database.now())


def by_token(database: Database, study: Study, token: str) -> Participant | None:
    if not studies.TOKEN.fullmatch(token):
        return None
    with database.transaction() as connection:
        return next(iter(read(connection, study, database.now(), token=token)), None)


def admit(database: Database, study: Study, platform_id: str = "") -> Participant | None:
    """Whoever this id resumes, or None if a newcomer could join. Nothing is stored."""
    with database.transaction() as connection:
        return _admit(connection, study, platform_id, read(connection, study, database.now()))


def join(database: Database, study: Study, token: str, platform_id: str = "") -> Participant:
    """Record consent and draw a slot. The same token or id never joins twice."""
    with database.locked(study.id) as connection:
        study, now = studies.latest(connection, study), database.now()
        others = read(connection, study, now)
        known = next((other for other in others if other.token == token), None)
        if known := known or _admit(connection, study, platform_id, others):
            return known
        live = {other.slot for other in others if other.holds_slot and other.slot is not None}
        slot = database.draw(open_slots(len(study.design.conditions), live))
        connection.execute(
            participants.update().filter_by(study=study.id, slot=slot).values(slot=None)
        )
        connection.execute(
            participants.insert().values(
                study=study.id,
                number=len(others) + 1,
                token=token,
                slot=slot,
                trials=[trial.model_dump() for trial in trials_of(study.design, slot)],
                page=0,
                state="in_progress",
                started=now,
                last_seen=now,
            )
        )
        (joined,) = read(connection, study, now, token=token)
        if platform_id:
            new = {"participant": joined.id, "study": study.id, "platform_id": platform_id}
            connection.execute(platform_ids.insert().values(new))
    return joined


def return_address(database: Database, study: Study, participant: Participant) -> str:
    """Some platforms give credit only if their id comes back, in place of {id}."""
    rows = database.rows(platform_ids.select().filter_by(participant=participant.id))
    return study.design.redirect.replace("{id}", quote(rows[0].platform_id if rows else "", ""))


def withdraw(database: Database, study: Study, participant: Participant) -> None:
    """Only a number and a token remain, to count the withdrawal and to confirm it on a refresh."""
    with database.locked(study.id) as connection:
        for table in (schema.answers, schema.events, platform_ids):
            connection.execute(table.delete().filter_by(participant=participant.id))
        connection.execute(
            participants.update()
            .filter_by(id=participant.id)
            .values(state="withdrawn", slot=None, trials=[], page=0, started=None, last_seen=None)
        )


def _admit(
    connection: sql.Connection, study: Study, platform_id: str, others: list[Participant]
) -> Participant | None:
    if len(platform_id) > LONGEST_ID or not platform_id.isprintable():
        raise InputError("The id in this link can't be read. Follow the link from your invitation.")
    query = platform_ids.select().filter_by(study=study.id, platform_id=platform_id)
    if earlier := connection.execute(query).first():
        if not UNGUESSABLE.fullmatch(platform_id):
            raise InputError(TAKEN)
        return next((other for other in others if other.id == earlier.participant), None)
    if study.state != "open":
        raise InputError(CLOSED)
    places = study.design.places
    if places and sum(other.holds_slot for other in others) >= places:
        raise InputError(FULL)
    return None

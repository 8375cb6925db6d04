"""The study database's tables. Changing them needs a new version number and a migration.

Times are seconds since 1970, by the server's clock. No column holds a network address.
"""

from sqlalchemy import (
    JSON,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

VERSION = 1
OWNERS = {"study": "ceils_studies.id", "participant": "ceils_participants.id"}
metadata = MetaData()


def _owner(name: str, *, primary_key: bool = False) -> Column[int]:
    parent = ForeignKey(OWNERS[name], ondelete="CASCADE")
    return Column(
        name, Integer, parent, nullable=False, primary_key=primary_key, index=not primary_key
    )


versions = Table("ceils_schema", metadata, Column("version", Integer, nullable=False))
studies = Table(
    "ceils_studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token", Text, nullable=False, unique=True),
    Column("state", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("design", Text, nullable=False),
    Column("cases", JSON, nullable=False),
    Column("project_key", Text, nullable=False),
    sqlite_autoincrement=True,
)
# Apart from its study, whose row is rewritten by every lock.
projects = Table(
    "ceils_projects",
    metadata,
    _owner("study", primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
participants = Table(
    "ceils_participants",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("study"),
    Column("number", Integer, nullable=False),
    Column("token", Text, nullable=False, unique=True),
    Column("slot", Integer),  # Null once it is withdrawn from, or given to someone else.
    Column("trials", JSON, nullable=False),
    Column("page", Integer, nullable=False),
    Column("state", Text, nullable=False),
    Column("started", Double),
    Column("last_seen", Double),
    UniqueConstraint("study", "number"),
    UniqueConstraint("study", "slot"),
)
platform_ids = Table(
    "ceils_platform_ids",
    metadata,
    _owner("participant", primary_key=True),
    _owner("study"),
    Column("platform_id", Text, nullable=False),
    UniqueConstraint("study", "platform_id"),
)
answers = Table(
    "ceils_answers",
    metadata,
    _owner("participant", primary_key=True),
    Column("page", Integer, primary_key=True),
    Column("question", Text, primary_key=True),
    Column("answer", Text, nullable=False),
    Column("time", Double, nullable=False),
)
events = Table(
    "ceils_events",
    metadata,
    Column("id", Integer, primary_key=True),
    _owner("participant"),
    Column("page", Integer, nullable=False),
    Column("event", Text, nullable=False),
    Column("eases", JSON, nullable=False),  # The difficulty marks, by feature.
    Column("plans", JSON, nullable=False),
    Column("time", Double, nullable=False),
)

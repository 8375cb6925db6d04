"""The connection to SQLite or PostgreSQL, and the one lock that orders a study's writes."""

import functools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from ceils_core.errors import InputError
from ceils_core.project.workspace import Workspace
from ceils_core.study import schema

SETUP_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(23415)"}
URL_HELP = (
    "CEILS_DATABASE must look like postgresql://user:password@host/database or "
    "sqlite:///path/to/file. Write an @ in a password as %40."
)


class DatabaseError(InputError):
    """Its message is for the researcher: it may name the server, but never the password."""


class Database:
    """`sqlite://` alone is a database in memory, which lasts as long as this object."""

    def __init__(self, url: str, clock: Callable[[], float] = time.time) -> None:
        self.now, self._engine = clock, _engine(url)
        with self.transaction() as connection:
            connection.exec_driver_sql(SETUP_LOCKS[connection.dialect.name])
            if not sql.inspect(connection).has_table(schema.versions.name):
                schema.metadata.create_all(connection)
                connection.execute(schema.versions.insert().values(version=schema.VERSION))
            version = connection.execute(schema.versions.select()).scalar_one()
        if version > schema.VERSION:
            raise DatabaseError(
                f"The study database has version {version}, from a newer CEILS Studio. This one "
                f"reads version {schema.VERSION}. Upgrade to use it."
            )

    @contextmanager
    def transaction(self) -> Iterator[sql.Connection]:
        try:
            with self._engine.begin() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause, url = str(getattr(error, "orig", error)).partition("\n")[0], self._engine.url
            for secret in filter(None, [url.password, url.query.get("password")]):
                cause = cause.replace(str(secret), "***")
            raise DatabaseError(f"Can't use the study database: {cause}") from None

    @contextmanager
    def locked(self, study: int) -> Iterator[sql.Connection]:
        """An update that changes nothing locks the row in PostgreSQL, and the file in SQLite."""
        table = schema.studies
        with self.transaction() as connection:
            touch = table.update().where(table.c.id == study).values(state=table.c.state)
            if not connection.execute(touch).rowcount:
                raise InputError("This study has been deleted.")
            yield connection

    def rows(self, query: sql.Select[Any]) -> list[sql.Row[Any]]:
        with self.transaction() as connection:
            return list(connection.execute(query))

    def close(self) -> None:
        self._engine.dispose()


def usual_database() -> Database:
    """The one named by CEILS_DATABASE, or else a file in the workspace."""
    if url := os.environ.get("CEILS_DATABASE"):
        return _shared(url)
    folder = Workspace().folder.absolute()
    with suppress(OSError):  # SQLite then reports that it can't open the file.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return _shared(
        sql.URL.create("sqlite", database=str(folder / "studies.sqlite")).render_as_string()
    )


_shared = functools.lru_cache(maxsize=4)(Database)


def _engine(text: str) -> sql.Engine:
    try:
        url = sql.make_url(text)
    except (ArgumentError, ValueError):
        raise DatabaseError(URL_HELP) from None
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    # After a bare @, the rest of a password would be taken for the host, and shown as such.
    if url.get_backend_name() not in SETUP_LOCKS or (url.host and text.count("@") > 1):
        raise DatabaseError(URL_HELP)
    if url.get_backend_name() == "sqlite":
        return _sqlite_engine(url)
    try:
        url = url.set(query={"connect_timeout": "10", **url.query})
        return sql.create_engine(url, pool_pre_ping=True, hide_parameters=True)
    except (ImportError, ArgumentError):
        raise DatabaseError(
            "PostgreSQL needs its driver. Install it with: pip install 'psycopg[binary]'"
        ) from None


def _sqlite_engine(url: sql.URL) -> sql.Engine:
    engine = sql.create_engine(
        url,
        poolclass=sql.NullPool if url.database else sql.StaticPool,
        connect_args={"timeout": 60, "check_same_thread": False},
        hide_parameters=True,
    )

    @sql.event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA secure_delete = ON")  # Withdrawn answers leave the file too.

    return engine

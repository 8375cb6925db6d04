"""Every test with `url` or `database` runs on SQLite and on PostgreSQL."""

from contextlib import closing

import pytest

from ceils_core.study.database import Database
from tests.studies import (
    Clock,
    empty_database,
)


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    with empty_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def database(url):
    with closing(Database(url, Clock(), min)) as database:
        yield database

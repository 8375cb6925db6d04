import threading
from concurrent.futures import ThreadPoolExecutor

import sqlalchemy as sql

LONG_ID = "5f3c9a7e1b2d4c6e8a0b1c2d"


def count(database, table):
    return database.rows(sql.select(sql.func.count()).select_from(table))[0][0]


def at_once(how_many, work):
    gate = threading.Barrier(how_many)

    def released(number):
        gate.wait()
        return work(number)

    with ThreadPoolExecutor(how_many) as pool:
        return list(pool.map(released, range(how_many)))

"""How large a table file may be, and the checks that refuse a larger one before it is unpacked."""

from zipfile import ZipFile

from ceils_core.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_UNPACKED = 1024 * 2**20
MAX_ROWS = 2_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
MAX_LINES = 5 * MAX_ROWS  # Empty lines and line breaks within cells are no rows, but take time.
MAX_LINE_LENGTH = 2**20
# A sheet is held as a full rectangle, at 32 bytes a cell whether the cell is used or not.
MAX_SHEET_CELLS = 25_000_000
# What a reader in a process of its own may take, and how much more for each MB of the file.
READER_BYTES, READER_BYTES_A_MB = 1024 * 2**20, 100 * 2**20
READER_SECONDS, READER_SECONDS_A_MB = 20, 5


def check_size(size: int, name: str, limit: int) -> None:
    if size > limit:
        raise InputError(f"{name} is larger than the limit of {limit // 2**20:,} MB.")


def checked_line(line: str, name: str) -> str:
    if len(line) > MAX_LINE_LENGTH:
        raise InputError(f"{name} has a line past the limit of {MAX_LINE_LENGTH:,} characters.")
    return line


def check_shape(rows: int, columns: int, name: str) -> None:
    for count, limit, unit in [
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ]:
        if count > limit:
            raise InputError(f"{name} has more than the limit of {limit:,} {unit}.")


def check_unpacked(size: int, name: str) -> None:
    if size > MAX_UNPACKED:
        raise InputError(f"{name} unpacks to more than the limit of {MAX_UNPACKED // 2**20:,} MB.")


def check_unpacked_size(archive: ZipFile, name: str) -> None:
    """Goes by the declared sizes, past which `zipfile` gives no bytes."""
    check_unpacked(sum(member.file_size for member in archive.infolist()), name)

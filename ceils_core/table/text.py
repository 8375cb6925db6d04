"""Files as text, and delimited text as cells."""

import csv
import io
from os import PathLike
from pathlib import Path

import charset_normalizer

from ceils_core.errors import InputError
from ceils_core.types import Source

MAX_BYTES = 200 * 2**20
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
SEPARATORS = ",\t;|"


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "The file")
    return Path(str(path)).name


def read_text(source: Source) -> str:
    name = source_name(source)
    try:
        if isinstance(source, str | PathLike):
            with open(source, "rb") as file:
                content = file.read(MAX_BYTES + 1)
        else:
            content = source.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {source}: {error.strerror}.") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 2**20} MB.")
    decoded = charset_normalizer.from_bytes(content, cp_isolation=ENCODINGS, threshold=1).best()
    text = "\0" if decoded is None else str(decoded)
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as CSV (UTF-8) and try again.")
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return text


def find_separator(text: str) -> str:
    """The separator that splits most of the first lines into the same number of cells."""

    def evenness(separator: str) -> tuple[int, int]:
        lines = csv.reader(io.StringIO(text[:65_536], newline=None), delimiter=separator)
        widths = [len(cells) for cells in lines if len(cells) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    return max(SEPARATORS, key=evenness)


def read_cells(text: str, name: str, separator: str) -> dict[int, list[str]]:
    """The cells of each line that has any, trimmed and keyed by line number."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    lines = {}
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                lines[reader.line_num] = trimmed
    except csv.Error as error:
        raise InputError(
            f"{name} can't be read at line {reader.line_num}: {error}. Is a quote left open?"
        ) from error
    return lines

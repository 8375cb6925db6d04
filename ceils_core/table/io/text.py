"""Files as text, and delimited text as cells."""

import csv
import io
import math
from os import PathLike
from pathlib import Path

import charset_normalizer

from ceils_core.errors import InputError
from ceils_core.table.io.limits import check_size
from ceils_core.types import Source

UNICODE = ["utf_8", "utf_16", "utf_32"]
# In order of trust. Ranked by likeness to a language instead, short UTF-8 can lose to Windows-1252.
ENCODINGS = [*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
GARBLED = 0.2  # charset-normalizer's usual threshold.
SEPARATORS = ",\t;|"


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "The file")
    return Path(str(path)).name


def read_bytes(source: Source, max_bytes: int) -> bytes:
    try:
        if isinstance(source, str | PathLike):
            with open(source, "rb") as file:
                content = file.read(max_bytes + 1)
        else:
            content = source.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Can't read {source}: {error.strerror}.") from error
    check_size(len(content), source_name(source), max_bytes)
    return content.encode() if isinstance(content, str) else content


def read_text(source: Source, max_bytes: int) -> str:
    name, content = source_name(source), read_bytes(source, max_bytes)
    text = content.decode(find_encoding(content, name), "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise not_text(name)
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return text


def find_encoding(content: bytes, name: str) -> str:
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise not_text(name)
    trusted = [
        encoding
        for reading in readings
        for encoding in reading.could_be_from_charset
        if encoding in UNICODE or (encoding == "cp1252" and reading.chaos < GARBLED)
    ]
    return min(trusted, key=ENCODINGS.index, default=readings[0].encoding)


def open_quote(line: int, name: str, error: csv.Error) -> InputError:
    return InputError(
        f"Line {line} of {name} has a double quote that is left open, or text after a closing "
        f"one ({error})."
    )


def not_text(name: str) -> InputError:
    return InputError(f"{name} is not a text file. Save it as text, such as CSV, and try again.")


def find_separator(text: str) -> str:
    """The separator that splits most of the first lines into the same number of cells."""

    def evenness(separator: str) -> tuple[int, int]:
        lines = csv.reader(io.StringIO(text[:65_536], newline=None), delimiter=separator)
        widths = [len(cells) for cells in lines if len(cells) > 1]
        return max(((widths.count(width), width) for width in set(widths)), default=(0, 0))

    return max(SEPARATORS, key=evenness)


def read_cells(text: str, name: str, separator: str) -> dict[int, list[str]]:
    """The cells of each line that has any, trimmed and keyed by line number."""
    source = io.StringIO(text, newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    lines, number = {}, 1
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                lines[number] = trimmed
            number = reader.line_num + 1
    except csv.Error as error:
        raise open_quote(number, name, error) from error
    return lines

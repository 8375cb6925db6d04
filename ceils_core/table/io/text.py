"""A file's bytes, and its bytes as text."""

import codecs
import io
import math
from os import PathLike
from pathlib import Path
from typing import TextIO

import charset_normalizer

from ceils_core.errors import InputError, quote
from ceils_core.table.io.limits import check_size
from ceils_core.types import Source

UNICODE = ["utf_8", "utf_16", "utf_32"]
ENCODINGS = [*UNICODE, "cp1252", "cp1251", "cp932", "gb18030", "cp949"]
GARBLED = 0.2  # charset-normalizer's usual threshold.
NOT_TEXT = "{} is not a text file. Save it as text, such as CSV, and try again."


def source_name(source: Source) -> str:
    path = source if isinstance(source, str | PathLike) else getattr(source, "name", "The file")
    return Path(str(path)).name


def read_bytes(source: Source, max_bytes: int) -> bytes:
    try:
        if isinstance(source, str | PathLike):
            with open(source, "rb") as file:
                return read_bytes(file, max_bytes)
        content = source.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Can't read {source}: {error.strerror}.") from error
    check_size(len(content), source_name(source), max_bytes)
    return content.encode() if isinstance(content, str) else content


def open_text(content: bytes, name: str, encoding: str | None = None) -> TextIO:
    """The text without its byte-order mark, and with a line feed for every kind of line ending."""
    encoding = _find_encoding(content, name) if encoding is None else encoding
    try:
        text = io.TextIOWrapper(io.BytesIO(content), codecs.lookup(encoding).name)
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"The encoding must be one such as 'utf-8' or 'cp1252'; got {quote(encoding)}."
        ) from error
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def _find_encoding(content: bytes, name: str) -> str:
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise InputError(NOT_TEXT.format(name))
    # The library ranks by likeness to prose, and so takes a table's "São Paulo" for Japanese.
    usual = [
        encoding
        for match in matches
        for encoding in match.could_be_from_charset
        if encoding in UNICODE or (encoding == "cp1252" and match.chaos < GARBLED)
    ]
    return min(usual, key=ENCODINGS.index, default=matches[0].encoding)

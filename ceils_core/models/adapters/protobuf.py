"""Just enough of the protocol buffer encoding to look inside an ONNX file."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ceils_core.models.adapters.model_file import Array

VARINT, FIXED64, DELIMITED, FIXED32 = 0, 1, 2, 5
# A forest repeats a field millions of times, so each run of tagged numbers is taken in one step.
_TAG = rb"([\x80-\xff]{0,4}[\x00-\x7f])"
RUNS = {
    kind: re.compile(_TAG + value + rb"(?:\1" + value + rb")*+", re.DOTALL)
    for kind, value in [
        (VARINT, rb"[\x80-\xff]{0,9}[\x00-\x7f]"),
        (FIXED64, rb".{8}"),
        (FIXED32, rb".{4}"),
    ]
}


class Message:
    """One level of a message, by field number. Raises ValueError if it is malformed."""

    def __init__(self, content: bytes | memoryview) -> None:
        self._parts: dict[tuple[int, int], list[memoryview]] = defaultdict(list)
        self._messages: dict[int, list[Message]] = {}
        for field, kind, part in _fields(memoryview(content)):
            self._parts[field, kind].append(part)
        self.fields = {field for field, _ in self._parts}

    def messages(self, field: int) -> list["Message"]:
        if field not in self._messages:
            self._messages[field] = [Message(part) for part in self._parts[field, DELIMITED]]
        return self._messages[field]

    def raw(self, field: int) -> bytes:
        return b"".join(self._parts[field, DELIMITED])

    def texts(self, field: int) -> list[str]:
        return [str(part, "utf-8") for part in self._parts[field, DELIMITED]]

    def text(self, field: int) -> str:
        return ["", *self.texts(field)][-1]

    def integers(self, field: int) -> Array:
        packed, tagged = self.raw(field), b"".join(self._parts[field, VARINT])
        if packed and tagged:
            raise ValueError("A list of numbers is written in two ways")
        return _varints(packed) if packed else _varints(tagged)[1::2]


def _fields(content: memoryview) -> Iterator[tuple[int, int, memoryview]]:
    at, end = 0, len(content)
    while at < end:
        tag, after_tag = _varint(content, at)
        field, kind = tag >> 3, tag & 7
        if field == 0 or tag >= 2**32:
            raise ValueError("A field's number is out of range")
        if kind == DELIMITED:
            size, start = _varint(content, after_tag)
            at = start + size
        elif kind in RUNS and (run := RUNS[kind].match(content, at)):
            start, at = run.span()
        else:
            raise ValueError("A field cannot be read")
        yield field, kind, content[start:at]
    if at > end:
        raise ValueError("The data ends too soon")


def _varint(content: memoryview, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first. The last byte is the one below 128."""
    value = shift = 0
    while at < len(content) and shift < 70:
        byte = content[at]
        at += 1
        value |= (byte & 127) << shift
        if byte < 128:
            return value, at
        shift += 7
    raise ValueError("The data ends too soon")


def _varints(content: bytes) -> Array:
    data = np.frombuffer(content, np.uint8)
    lasts = np.flatnonzero(data < 128)
    lengths = np.diff(lasts, prepend=-1)
    values = data[lasts].astype(np.int64)
    for back in range(1, min(lengths.max(initial=0), 10)):
        longer = np.flatnonzero(lengths > back)
        values[longer] = values[longer] << 7 | data[lasts[longer] - back] & 127
    return values

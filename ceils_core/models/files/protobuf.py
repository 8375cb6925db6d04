"""Just enough of the protocol buffer encoding to look inside an ONNX file."""

from collections import defaultdict
from collections.abc import Iterator

VARINT, DELIMITED = 0, 2
FIXED_SIZES = {1: 8, 5: 4}


class Message:
    """One level of a message, by field number. Raises ValueError if it is malformed."""

    def __init__(self, content: bytes | memoryview) -> None:
        self._content = memoryview(content)
        # Trees hold millions of numbers, so those are only decoded when asked for.
        self._parts: dict[int, list[memoryview]] = defaultdict(list)
        self.fields: set[int] = set()
        for field, value in _fields(self._content):
            self.fields.add(field)
            if isinstance(value, memoryview):
                self._parts[field].append(value)

    def messages(self, field: int) -> Iterator["Message"]:
        return map(Message, self._parts[field])

    def raw(self, field: int) -> bytes:
        """A message that is given twice is merged, which is the same as joining its bytes."""
        return b"".join(self._parts[field])

    def texts(self, field: int) -> list[str]:
        return [str(part, "utf-8") for part in self._parts[field]]

    def text(self, field: int) -> str:
        return ["", *self.texts(field)][-1]

    def integers(self, field: int) -> list[int]:
        found: list[int] = []
        for number, value in _fields(self._content):
            if number == field:
                found.extend([value] if isinstance(value, int) else _packed(value))
        return [value - 2**64 if value >= 2**63 else value for value in found]


def _fields(content: memoryview) -> Iterator[tuple[int, int | memoryview]]:
    at, end = 0, len(content)
    while at < end:
        tag, at = _varint(content, at)
        field, kind = tag >> 3, tag & 7
        if field == 0 or tag >= 2**32:
            raise ValueError("A field's number is out of range")
        if kind == VARINT:
            value, at = _varint(content, at)
            yield field, value
        elif kind == DELIMITED:
            size, at = _varint(content, at)
            yield field, content[at : at + size]
            at += size
        elif kind in FIXED_SIZES:
            at += FIXED_SIZES[kind]
        else:
            raise ValueError("A field is of no known kind")
    if at > end:
        raise ValueError("The data ends too soon")


def _packed(content: memoryview) -> Iterator[int]:
    at = 0
    while at < len(content):
        value, at = _varint(content, at)
        yield value


def _varint(content: memoryview, at: int) -> tuple[int, int]:
    value = shift = 0
    while at < len(content) and shift < 70:
        byte = content[at]
        at += 1
        value |= (byte & 127) << shift
        if byte < 128:
            return value, at
        shift += 7
    raise ValueError("The data ends too soon")

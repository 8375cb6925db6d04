"""What the commands print."""

import sys
from pathlib import Path

from ceils_core import InputError


def write(content: bytes, output: Path | None = None) -> None:
    if output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise InputError(f"Can't write {output}: {error.strerror}.") from error


def report(_share: float, doing: str) -> None:
    print(doing, file=sys.stderr)

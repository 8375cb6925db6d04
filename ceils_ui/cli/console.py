"""What the commands print."""

import sys


def write(content: bytes) -> None:
    sys.stdout.buffer.write(content)


def report(_share: float, doing: str) -> None:
    print(doing, file=sys.stderr)

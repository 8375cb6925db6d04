"""What stands in a project for code that its file can't hold, such as a function."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Absent:
    kind: str

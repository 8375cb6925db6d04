"""Undo and redo for what the Graph page changes."""

from dataclasses import dataclass, replace
from typing import Any

from ceils_core.project.project import Project

# The last two are never changed here, but a step taken before they were may not fit any more.
FIELDS = (
    "features",
    "label_column",
    "edges",
    "positions",
    "forbidden",
    "rules",
    "target",
    "columns",
)
MAX_STEPS = 200


@dataclass(frozen=True)
class History:
    """A change made on another page starts it afresh, since going back would silently lose that."""

    steps: tuple[dict[str, Any], ...] = ()
    at: int = 0

    def recording(self, before: Project, after: Project) -> "History":
        if _state(before) == _state(after):
            return self
        past = self.steps[: self.at + 1] if self.can_step(before, 0) else (_state(before),)
        steps = (*past[-MAX_STEPS:], _state(after))
        return History(steps, len(steps) - 1)

    def can_step(self, project: Project, by: int) -> bool:
        return 0 <= self.at + by < len(self.steps) and self.steps[self.at] == _state(project)

    def step(self, project: Project, by: int) -> tuple["History", Project]:
        """Undo with -1, redo with 1."""
        if not self.can_step(project, by):
            return self, project
        return History(self.steps, self.at + by), replace(project, **self.steps[self.at + by])


def _state(project: Project) -> dict[str, Any]:
    return {name: getattr(project, name) for name in FIELDS}

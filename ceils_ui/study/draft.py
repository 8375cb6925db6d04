"""A draft under edit. Every change goes to the database at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ceils_core.study import studies
from ceils_core.study.cases import Case, find_cases
from ceils_core.study.database import Database
from ceils_core.study.design import Design
from ceils_core.study.studies import Study
from ceils_ui.shell import state
from ceils_ui.shell.widgets import bound, show_refusal
from ceils_ui.study.project_cache import load_project


@dataclass(frozen=True)
class Draft:
    database: Database
    study: Study

    @property
    def design(self) -> Design:
        return self.study.design

    @property
    def cases(self) -> list[Case]:
        return state.remember(
            "study cases",
            (self.study.project_key, self.design.rows),
            lambda: find_cases(*load_project(self.database, self.study), self.design.rows),
        )

    def edit(self, change: Callable[[Design], Design]) -> None:
        studies.edit(self.database, self.study, change)

    def field(self, widget: Callable[..., Any], label: str, name: str, **options: Any) -> None:
        """A widget for one of the design's settings."""

        def save(value: Any) -> None:
            self.edit(lambda design: design.changed(**{name: stripped(value)}))

        self.bind(widget, label, name, getattr(self.design, name), save, **options)

    def bind(
        self,
        widget: Callable[..., Any],
        label: str,
        name: str,
        value: Any,
        save: Callable[[Any], None],
        **options: Any,
    ) -> None:
        key, shown = f"draft-{self.study.id}-{name}", value
        if isinstance(value, tuple):
            shown = list(value)
        bound(widget, label, key=key, value=shown, save=save, **options)
        show_refusal(key)


def stripped(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else value

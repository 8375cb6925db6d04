"""A project's table: as it was read, and as the user has prepared it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ceils_core.fingerprint import fingerprint
from ceils_core.table.columns import MAX_LEVELS, is_numeric
from ceils_core.table.formula import Formula
from ceils_core.table.io.read import Reading, load_table
from ceils_core.table.prepare import Preparation, fill_blanks, typical_value
from ceils_core.types import Label


@dataclass(frozen=True, eq=False)
class Origin:
    """How a file was read. `asked` is what the user chose, and `used` has the rest filled in."""

    name: str
    format: str
    asked: Reading
    used: Reading
    notes: tuple[str, ...]
    repeated: tuple[str, ...]
    content: bytes | None = field(repr=False)


@dataclass(frozen=True, eq=False)
class Prepared:
    """`frame` is `unfilled` with `fills` in place of its blanks."""

    key: str
    unfilled: pd.DataFrame
    fills: dict[str, Label]
    frame: pd.DataFrame
    _labels: dict[str, list[Label]] = field(default_factory=dict)

    @cached_property
    def blanks(self) -> pd.DataFrame:
        return self.unfilled.isna()

    def labels(self, name: str) -> list[Label]:
        """A text column's different values, if they are few enough to be a category's."""
        if name not in self._labels:
            distinct = [] if is_numeric(self.frame[name]) else self.frame[name].dropna().unique()
            self._labels[name] = list(distinct) if len(distinct) <= MAX_LEVELS else []
        return self._labels[name]


class Table:
    def __init__(self, frame: pd.DataFrame, origin: Origin | None = None, key: str = "") -> None:
        self.frame, self.origin, self._key = frame, origin, key
        self._prepared: Prepared | None = None

    @classmethod
    def read(cls, content: bytes, name: str, asked: Reading | None = None) -> "Table":
        asked = asked or Reading()
        loaded = load_table(content, name, asked)
        found = (loaded.reading, loaded.notes, loaded.repeated)
        return cls(loaded.frame, Origin(name, loaded.format, asked, *found, content))

    @property
    def key(self) -> str:
        """A fingerprint of the contents, which is worked out once."""
        self._key = self._key or fingerprint(self.frame)
        return self._key

    @property
    def decimal(self) -> str | None:
        return self.origin.used.decimal if self.origin else None

    def prepared(
        self,
        preparation: Preparation,
        filled: tuple[str, ...] = (),
        formulas: Mapping[str, Formula] | None = None,
    ) -> Prepared:
        """The last answer is kept, since nearly every edit of a project leaves it as it is."""
        formulas = formulas if formulas and filled else {}
        key, kept = fingerprint(preparation, filled, formulas), self._prepared
        if kept is None or kept.key != key:
            unfilled = preparation.apply(self.frame, self.decimal)
            fills = {x: typical_value(unfilled[x]) for x in filled if unfilled[x].notna().any()}
            frame = fill_blanks(unfilled, fills, formulas)
            kept = self._prepared = Prepared(key, unfilled, fills, frame)
        return kept

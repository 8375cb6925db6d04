"""A project's table: as it was read, and as the user has prepared it."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ceils_core.fingerprint import fingerprint
from ceils_core.table.prepare import Preparation, fill_blanks, typical_value
from ceils_core.table.read import Reading, load_table
from ceils_core.types import Label


@dataclass(frozen=True, eq=False)
class Origin:
    """How a file was read. `asked` is what the user chose, and `used` has the rest filled in."""

    name: str
    format: str
    asked: Reading
    used: Reading
    sheets: tuple[str, ...]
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

    @cached_property
    def blanks(self) -> pd.DataFrame:
        return self.unfilled.isna()


class Table:
    def __init__(self, frame: pd.DataFrame, origin: Origin | None = None, key: str = "") -> None:
        self.frame, self.origin, self._key = frame, origin, key
        self._prepared: tuple[str, Prepared] | None = None

    @classmethod
    def read(cls, content: bytes, name: str, asked: Reading | None = None) -> "Table":
        asked = asked or Reading()
        loaded = load_table(content, name, asked)
        found = (loaded.reading, loaded.sheets, loaded.notes, loaded.repeated)
        return cls(loaded.frame, Origin(name, loaded.format, asked, *found, content))

    @property
    def key(self) -> str:
        """A fingerprint of the contents, which is worked out once."""
        self._key = self._key or fingerprint(self.frame)
        return self._key

    @property
    def decimal(self) -> str | None:
        return self.origin.used.decimal if self.origin else None

    def prepared(self, preparation: Preparation, filled: tuple[str, ...] = ()) -> Prepared:
        """The last answer is kept, since nearly every edit of a project leaves it as it is."""
        key, kept = fingerprint(preparation, filled), self._prepared
        if kept is None or kept[0] != key:
            unfilled = preparation.apply(self.frame, self.decimal)
            fills = {name: typical_value(unfilled[name]) for name in filled}
            kept = self._prepared = (
                key,
                Prepared(key, unfilled, fills, fill_blanks(unfilled, fills)),
            )
        return kept[1]

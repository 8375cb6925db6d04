"""One thing that is proposed about some columns, with its reason."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field

from ceils_core.recourse.constraints.rules import Rule
from ceils_core.recourse.constraints.together import Together
from ceils_core.table.formula import Formula
from ceils_core.types import Label

FOLLOWS = Rule("non_actionable")
FIXED = Rule("immutable")


@dataclass(frozen=True)
class Guess:
    """`codes`, `order`, `formula` and `leaves_out` are about the first of `names`."""

    kind: str
    names: tuple[str, ...]
    reason: str
    _: KW_ONLY
    leaves_out: bool = False
    codes: tuple[Label, ...] = ()
    order: tuple[Label, ...] = ()
    formula: Formula | None = None
    fact: str | Together | None = None
    rules: Mapping[str, Rule] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.names[0]

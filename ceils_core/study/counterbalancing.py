"""Who sees what: numbered slots, the counterbalanced trials of each, and the pages they make."""

import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from ceils_core.study.design import (
    PLAN_KINDS,
    PLAN_SHOWN,
    Condition,
    Design,
    PlanKind,
    Question,
    Record,
    Stage,
)


class Trial(Record):
    """`case` counts the design's rows from 0. `sides` are Plan A and Plan B in a comparison."""

    case: int
    condition: Condition
    sides: tuple[PlanKind, PlanKind]


@dataclass(frozen=True)
class Page:
    """`position` counts a participant's trials from 1."""

    stage: Stage | Literal["instructions"]
    questions: tuple[Question, ...] = ()
    trial: Trial | None = None
    position: int | None = None


def latin_row(size: int, number: int) -> list[int]:
    """A row of Williams's square, in which each item follows each other equally often.

    An odd size needs twice as many rows, the second half mirroring the first.
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    row = [(item + number) % size for item in first]
    return row[::-1] if size % 2 and number // size % 2 else row


def trials_of(design: Design, slot: int) -> tuple[Trial, ...]:
    """A round has a slot for each condition, and one order of cases, so each case meets each."""
    count, cases = len(design.conditions), len(design.rows)
    round_number, group = divmod(slot, count)
    blocks = latin_row(count, slot) if design.within else [group]
    # Sides hold for a round and swap as ABBA. Plain turns would keep in step with the cases' order.
    swaps = (round_number + 1) // 2
    return tuple(
        Trial(
            case=case,
            condition=design.conditions[blocks[place * len(blocks) // cases]],
            sides=PLAN_KINDS[::-1] if (swaps + case) % 2 else PLAN_KINDS,
        )
        for place, case in enumerate(latin_row(cases, round_number))
    )


def open_slots(groups: int, live: Collection[int]) -> list[int]:
    """The first free slot of each group that has the fewest participants."""
    sizes = [sum(slot % groups == group for slot in live) for group in range(groups)]
    smallest = (group for group in range(groups) if sizes[group] == min(sizes))
    return [next(x for x in itertools.count(group, groups) if x not in live) for group in smallest]


def pages_of(design: Design, trials: Sequence[Trial]) -> list[Page]:
    """Comparisons come last: they show both plans, which would colour any later rating."""

    def once(stage: Stage) -> list[Page]:
        return [Page(stage, design.asked(stage))] if design.asked(stage) else []

    pages = [Page("instructions")] if design.instructions.strip() else []
    pages += once("before")
    for position, trial in enumerate(trials, start=1):
        asked = (x for x in design.asked("case") if PLAN_SHOWN[trial.condition] or not x.needs_plan)
        pages.append(Page("case", tuple(asked), trial, position))
    pages += once("after")
    if questions := design.asked("comparison"):
        pages += [Page("comparison", questions, x, n) for n, x in enumerate(trials, start=1)]
    return pages

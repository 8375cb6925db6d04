"""What a researcher decides about a study. It is stored as JSON, under a format number."""

import json
import re
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ceils_core.errors import InputError, quote

FORMAT = 1
PlanKind = Literal["causal", "non_causal"]
Condition = Literal["causal", "non_causal", "none", "causal_adjustable", "non_causal_adjustable"]
Stage = Literal["before", "case", "after", "comparison"]
Kind = Literal["rating", "options", "text", "attention", "choice"]

PLAN_KINDS: tuple[PlanKind, PlanKind] = ("causal", "non_causal")
PLAN_SHOWN: dict[Condition, PlanKind | None] = {
    "causal": "causal",
    "non_causal": "non_causal",
    "none": None,
    "causal_adjustable": "causal",
    "non_causal_adjustable": "non_causal",
}
SIDES = ("Plan A", "Plan B")
OWN_PARAMETERS = ("study", "participant")


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def changed(self, **changes: Any) -> Self:
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault.get("ctx", {}).get("error")
            raise InputError(str(cause or f"{fault['loc'][0]}: {fault['msg']}.")) from error


class Question(Record):
    """`name` stands for it in the export. An attention check is a scale with a right answer."""

    name: str
    stage: Stage
    kind: Kind
    text: str
    required: bool = True
    needs_plan: bool = False
    points: int = Field(default=7, ge=2, le=11)
    low: str = "Strongly disagree"
    high: str = "Strongly agree"
    expected: int = Field(default=2, ge=1)
    options: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not re.fullmatch(r"[^\W\d]\w{0,39}", self.name):
            raise InputError(
                "A question's name is a letter, then up to 39 letters, digits or underscores; "
                f"got {quote(self.name)}."
            )
        if self.kind == "choice" and self.stage != "comparison":
            raise InputError("A choice between plans can only be asked beside both plans.")
        if self.kind == "attention" and self.expected > self.points:
            raise InputError(f"The right answer must be on the scale, from 1 to {self.points}.")
        return self

    @property
    def allowed(self) -> tuple[str, ...]:
        """The answers on offer. Free text has none."""
        if self.kind in ("rating", "attention"):
            return tuple(str(point + 1) for point in range(self.points))
        return {"choice": SIDES, "options": self.options, "text": ()}[self.kind]


class Design(Record):
    """Only the researcher sees `name`. `rows` are positions in the project's table."""

    format: int = FORMAT
    name: str
    title: str
    rows: tuple[int, ...] = ()
    conditions: tuple[Condition, ...] = ("causal", "non_causal")
    within: bool = True
    consent: str = ""
    instructions: str = ""
    debrief: str = ""
    questions: tuple[Question, ...] = ()
    completion_code: str = ""
    redirect: str = ""
    id_parameter: str = "PROLIFIC_PID"
    places: int | None = Field(default=None, ge=1)
    idle_minutes: int = Field(default=30, ge=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [question.name for question in self.questions]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise InputError(f"Another question is already named {quote(repeated[0])}.")
        if any(len(set(chosen)) < len(chosen) for chosen in (self.rows, self.conditions)):
            raise InputError("Each case and each condition can be chosen once.")
        if self.redirect and not _is_web_address(self.redirect):
            raise InputError("The return address must be a full one, starting https:// or http://.")
        if self.id_parameter in OWN_PARAMETERS or not re.fullmatch(r"[\w-]*", self.id_parameter):
            raise InputError(
                "The id's parameter is one word, such as PROLIFIC_PID or workerId, and neither "
                "'study' nor 'participant'."
            )
        return self

    @classmethod
    def read(cls, text: str) -> "Design":
        if json.loads(text)["format"] > FORMAT:
            raise InputError("This study was made by a newer CEILS Studio. Upgrade to open it.")
        return cls.model_validate_json(text)

    def asked(self, stage: Stage) -> tuple[Question, ...]:
        return tuple(question for question in self.questions if question.stage == stage)

    @property
    def plans_needed(self) -> list[PlanKind]:
        shown = {PLAN_SHOWN[condition] for condition in self.conditions}
        return [kind for kind in PLAN_KINDS if kind in shown or self.asked("comparison")]

    @property
    def faults(self) -> list[str]:
        """What a draft may lack, but a study may not."""
        count = len(self.conditions)
        faults = {
            "Choose at least one condition.": not count,
            "Choose at least one case.": not self.rows,
            f"Everyone sees each of the {count} conditions equally often, so choose {count}, "
            f"{2 * count}, {3 * count}… cases, not {len(self.rows)}.": (
                self.within and count and len(self.rows) % count
            ),
            "Write a title.": not self.title.strip(),
            "Write the consent text.": not self.consent.strip(),
            "Add at least one question.": not self.questions,
            "Give a completion code or a return address.": not (
                self.completion_code or self.redirect
            ),
        }
        for question in self.questions:
            name = quote(question.name)
            faults[f"Write the question {name}."] = not question.text.strip()
            faults[f"Give {name} at least two options."] = (
                question.kind == "options" and len(question.options) < 2
            )
        return [fault for fault, found in faults.items() if found]


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and not re.search(r"\s", text)

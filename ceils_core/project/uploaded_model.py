"""A model that came as a file, and how it is wired to the table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.inputs import match_inputs
from ceils_core.models.adapters.model_file import ModelFile, Output
from ceils_core.models.goal import AtLeast, AtMost, Goal
from ceils_core.table.names import match


@dataclass(frozen=True, eq=False, repr=False)
class Upload:
    """`columns` maps the model's inputs to the table's columns. `yes` is a bound on its output."""

    file: ModelFile
    columns: Mapping[str, str]
    output: str
    yes: AtLeast | AtMost

    @classmethod
    def matched(cls, file: ModelFile, columns: Sequence[str], names: Mapping[str, str]) -> "Upload":
        """Inputs are matched to the columns by either name: the file's, or the one displayed."""
        original = {shown: name for name, shown in names.items()}
        by_file = match_inputs(file.inputs, [original.get(column, column) for column in columns])
        found = match_inputs(file.inputs, columns)
        found |= {name: names.get(column, column) for name, column in by_file.items()}
        return cls(file, found, file.outputs[0].name, AtLeast(0.5))

    def with_output(self, name: str) -> "Upload":
        known = [output.name for output in self.file.outputs]
        return replace(self, output=match(name, known, "The output", "the model's outputs"))

    @property
    def chosen(self) -> Output:
        return next(output for output in self.file.outputs if output.name == self.output)

    @property
    def goal(self) -> Goal:
        self.check_cutoff()
        bound, label = Goal.of_bound(self.yes), self.chosen.label
        return bound if label is None else replace(bound, label=label, labels=self.file.labels)

    def check_cutoff(self) -> None:
        if self.chosen.label is not None and not 0 < self.yes.bound < 1:
            raise InputError(f"A probability's cut-off lies between 0 and 1; got {self.yes.bound}.")

    @property
    def is_converted(self) -> bool:
        return self.file.is_converted

    @property
    def unmatched(self) -> list[str]:
        return [name for name in self.file.inputs if name not in self.columns]

    @property
    def feature_names_in_(self) -> list[str]:
        if self.unmatched:
            raise InputError(
                f"No column is matched to the model's input {listing(self.unmatched)}. Choose one."
            )
        return list(dict.fromkeys(self.columns.values()))

    @cached_property
    def _wiring(self) -> list[str]:
        return [self.columns[name] for name in self.file.inputs]

    def __call__(self, table: pd.DataFrame) -> Any:
        inputs = table[self._wiring].set_axis(list(self.file.inputs), axis=1)
        return self.file.predict(inputs, self.output)

    def __repr__(self) -> str:
        """Fingerprints go by this."""
        return repr((self.file.key, dict(self.columns), self.output, self.yes))


@dataclass(frozen=True)
class Absent:
    """Stands for code that a project file can't hold, such as a function."""

    kind: str

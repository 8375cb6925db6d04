"""Running a slow engine one row at a time, so that stopping it loses nothing."""

from collections.abc import MutableMapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ceils_core.fingerprint import fingerprint
from ceils_core.models.fit import Fit
from ceils_core.project.project import Project
from ceils_core.recourse.result import Result
from ceils_core.table.encoding import decode, encode
from ceils_core.types import Label


@dataclass(frozen=True, eq=False)
class Resumable:
    """A counterfactual settles its action, so that is all that is `kept` of a finished row."""

    project: Project
    fit: Fit
    engine: str
    space: str
    kept: MutableMapping[str, list[float]]
    margin: float = 0.0
    desired: Label = None

    def unfinished(self, rows: pd.DataFrame) -> list[Label]:
        return [row for row in rows.index if self._key(row) not in self.kept]

    def finish(self, row: Label) -> None:
        result = self.project.explainer(self.fit).explain(
            self.project.data.loc[[row]],
            engine=self.engine,
            space=self.space,
            margin=self.margin,
            desired=self.desired,
        )
        values = encode(self.fit.causal.features, result.counterfactual)
        self.kept[self._key(row)] = values[0].tolist()

    def result(self, rows: pd.DataFrame) -> Result:
        values = np.array([self.kept[self._key(row)] for row in rows.index])
        found = decode(self.fit.causal.features, values, like=rows)
        result = self.project.explainer(self.fit).ex_post(rows, found, desired=self.desired)
        return replace(result, space=self.space)

    @cached_property
    def _settings_key(self) -> str:
        # The scores tell a model from one that another library version trained a little apart.
        settings = (self.engine, self.space, self.margin, self.desired)
        return fingerprint(self.project.plan_key, self.fit.example_scores, *settings)

    def _key(self, row: Label) -> str:
        return fingerprint(self._settings_key, str(row))

"""What must be known of a decision to put its plans into words."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ceils_core.models.fit import Fit
from ceils_core.recourse.explainer import Explainer


@dataclass(frozen=True, eq=False)
class Context:
    """Scores come from `explainer`. Its `fit` is here for the features and the goal.

    `target` is what people call the outcome. Plans that are `about_people` say "your".
    """

    explainer: Explainer
    fit: Fit
    target: str
    units: Mapping[str, str] = field(default_factory=dict)
    about_people: bool = True

    def decide(self, row: pd.DataFrame) -> tuple[float, bool]:
        """One row's score, and whether that is a yes."""
        scores = self.explainer.score(row).to_numpy()
        return float(scores[0]), bool(self.fit.approves(row, scores)[0])

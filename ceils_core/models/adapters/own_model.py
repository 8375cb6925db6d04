"""A model of the user's own, as the search calls it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.adopting import PROBE_ROWS, spread
from ceils_core.models.adapters.booster_feed import BoosterFeed
from ceils_core.models.adapters.booster_file import BoosterFile
from ceils_core.models.adapters.flat_forms.check import is_faithful
from ceils_core.models.adapters.imported_model import first_line
from ceils_core.models.adapters.objects.function_model import failure
from ceils_core.models.adapters.wiring import WiredModel
from ceils_core.models.decision import FLOAT32_TOLERANCE, FLOAT64_TOLERANCE, other_inputs
from ceils_core.models.flat import NO_FEATURE, BlackBoxError, FlatModel
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import check_columns, decode
from ceils_core.types import Floats

CHECKED_ROWS = 500
UNFAITHFUL = "a mismatch between its scores and the arrays that were read from it"


@dataclass(frozen=True, eq=False)
class OwnModel:
    features: tuple[Feature, ...]
    wired: WiredModel
    takes_fractions: tuple[bool, ...] = ()
    tolerance: float = FLOAT64_TOLERANCE
    input_tolerance: float = 0.0
    # The values and other columns of the rows on which its flat form is checked.
    examples: tuple[Floats, pd.DataFrame | None] | None = field(default=None, repr=False)

    def __getstate__(self) -> dict[str, object]:
        """The flat form holds closures, which pickle refuses. A copy makes its own."""
        return {name: value for name, value in vars(self).items() if name != "_form"}

    @cached_property
    def other_columns(self) -> tuple[str, ...]:
        names = {feature.name for feature in self.features}
        return tuple(column for column in self.wired.columns_read if column not in names)

    @property
    def flat(self) -> FlatModel | None:
        return None if isinstance(self._form, str) else self._form

    @property
    def why_not_flat(self) -> str | None:
        """It is checked afresh, since the caller may have fitted their object again."""
        if isinstance(self._form, str):
            return self._form
        return None if self._is_faithful(self._form) else UNFAITHFUL

    @cached_property
    def _form(self) -> FlatModel | str:
        """Or else the reason why it has none."""
        try:
            flat = self._unchecked_form()
            return flat if self._is_faithful(flat) else UNFAITHFUL
        except BlackBoxError as error:
            return str(error)
        except Exception as error:  # Another version of a library may keep its parts elsewhere.
            return f"a fault in reading it: {first_line(error).rstrip('.')}"

    def _is_faithful(self, flat: FlatModel) -> bool:
        """A booster's file is scored by the very arrays of its form."""
        return bool(self._feed or (self.examples and is_faithful(flat, self, *self.examples)))

    def _unchecked_form(self) -> FlatModel:
        wired, places = self.wired, {feature.name: j for j, feature in enumerate(self.features)}
        own, names = wired.file.flat(wired.chosen), wired.file.inputs
        read = np.array([*(places.get(wired.columns[x], NO_FEATURE) for x in names), NO_FEATURE])
        coded = [k for k, name in enumerate(names) if k in own.irregular or name in wired.levels]
        categories = [j for j, feature in enumerate(self.features) if feature.is_category]
        return replace(
            own,
            inputs=self._feed or (lambda x, rest: own.inputs(x, wired.inputs(self.table(x, rest)))),
            sources=read[own.sources],
            irregular=frozenset([*read[coded].tolist(), *categories]),
        )

    def score(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        if feed := self._feed:
            scores = feed.file.predict_from(feed(values, others), [self.wired.output])
            return scores[:, 0].astype(np.float64)
        return self.wired.scores(self.table(values, others)).astype(np.float64)

    def chances(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        if feed := self._feed:
            chances = feed.file.predict_from(feed(values, others), self.wired.label_outputs)
            return chances.astype(np.float64)
        return self.wired.chances(self.table(values, others)).astype(np.float64)

    def table(self, values: Floats, others: pd.DataFrame | None) -> pd.DataFrame:
        table = decode(self.features, values)
        if others is None:
            return table
        return pd.concat([table, others.reset_index(drop=True)], axis=1)

    @cached_property
    def _feed(self) -> BoosterFeed | None:
        if isinstance(file := self.wired.file, BoosterFile):
            return BoosterFeed(self.features, self.wired, file)
        return None


def probed(
    wired: WiredModel, features: tuple[Feature, ...], rows: pd.DataFrame, values: Floats
) -> OwnModel:
    """Try the model on some of the rows, to learn its precision and what it can take."""
    check_columns(rows, wired.columns_read)
    own, many = OwnModel(features, wired), spread(len(values), CHECKED_ROWS)
    examples, some = (values[many], other_inputs(own, rows, many)), spread(len(values), PROBE_ROWS)
    values, others = values[some], other_inputs(own, rows, some)
    try:
        scores = wired.scores(own.table(values, others))
    except InputError:
        raise
    except Exception as error:
        raise failure(wired.columns_read, error) from error
    if wired.chosen.label is not None and ((scores < 0) | (scores > 1)).any():
        raise InputError(
            f"The model gave scores from {scores.min():g} to {scores.max():g}, which are not "
            "probabilities. If they are logits, pass a function that converts them. "
            "For a model that gives points, use desired=ceils.AtLeast(...)."
        )
    return replace(
        own,
        takes_fractions=tuple(
            _takes_fractions(own, values, others, j) for j in range(len(features))
        ),
        tolerance=FLOAT32_TOLERANCE if scores.dtype == np.float32 else FLOAT64_TOLERANCE,
        input_tolerance=FLOAT32_TOLERANCE * wired.file.is_converted,
        examples=examples,
    )


def _takes_fractions(own: OwnModel, values: Floats, others: pd.DataFrame | None, j: int) -> bool:
    """False if a tiny nudge either way upsets the model, as it does a lookup of whole numbers."""
    feature = own.features[j]
    if feature.is_category:
        return False
    nudge = np.eye(len(own.features))[j] * feature.step * 1e-4
    try:
        below, at, above = (own.score(values + side * nudge, others) for side in (-1, 0, 1))
    except Exception:
        return False
    scored = np.isfinite(at)
    jump = np.minimum(np.abs(below - at), np.abs(above - at))[scored]
    return bool((jump <= 1e-3 * np.ptp(at[scored]) + 1e-6).all()) if scored.any() else False

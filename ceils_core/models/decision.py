"""The model that says yes or no, and the three kinds of it that are trained here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Protocol

import numpy as np
import pandas as pd
from scipy.special import expit

from ceils_core.errors import InputError
from ceils_core.models.examples import MIN_ROWS, Examples, Split
from ceils_core.models.flat import FlatModel, as_arrays
from ceils_core.models.linear import fit_linear
from ceils_core.models.network import Network, Standardiser, softmax
from ceils_core.models.training import train_network
from ceils_core.models.trees import Trees, fit_trees
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import with_typical
from ceils_core.types import Floats, Indices

MODELS = ("neural", "logistic", "trees")
FLOAT32_TOLERANCE, FLOAT64_TOLERANCE = 1e-6, 1e-9


class DecisionModel(Protocol):
    @property
    def other_columns(self) -> tuple[str, ...]:
        """Columns outside the graph that the model reads, unchanged."""

    @property
    def takes_fractions(self) -> tuple[bool, ...]:
        """For each feature, whether a value between two steps means anything to the model."""

    @property
    def tolerance(self) -> float:
        """How far a score may differ between one batch and another."""

    @property
    def input_tolerance(self) -> float:
        """By what share of its size a number may be off, in a copy of the model that decides."""

    @property
    def flat(self) -> FlatModel | None:
        """None for a black box, which only gives scores."""

    @property
    def why_not_flat(self) -> str | None:
        """What makes it a black box, such as "its SVC". It may be empty. None if it is flat."""

    def score(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        """The probability of the desired label, or the predicted number."""

    def chances(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        """Each label's probability, in the order of the goal's labels. Only a contest asks."""


def other_inputs(model: DecisionModel, table: pd.DataFrame, rows: Indices) -> pd.DataFrame | None:
    return table[list(model.other_columns)].iloc[rows] if model.other_columns else None


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """`units` holds a numeric outcome's mean and standard deviation; a label has none.

    A model of labels has an output for each, of which the desired one is `wanted`. Unless it was
    trained for a contest, it knows just two: any other label, and the desired one.
    """

    features: tuple[Feature, ...]
    function: Network | Trees
    units: tuple[float, float] | None
    wanted: int = 1
    other_columns: tuple[str, ...] = ()
    tolerance: float = FLOAT64_TOLERANCE
    input_tolerance: float = 0.0
    why_not_flat: ClassVar[None] = None

    @property
    def takes_fractions(self) -> tuple[bool, ...]:
        return tuple(feature.kind != "unordered" for feature in self.features)

    @property
    def flat(self) -> FlatModel:
        function, inputs = as_arrays(self.function), self._inputs
        flat = FlatModel(function, lambda values, _: inputs(values), inputs.sources)
        if units := self.units:
            return replace(flat, link=lambda x: x * units[1] + units[0])
        has_two = function(np.zeros((1, len(inputs.sources)))).shape[1] == 2
        return replace(flat, mix=(-1.0, 1.0), link=expit) if has_two else flat

    def score(self, values: Floats, others: pd.DataFrame | None = None) -> Floats:
        outputs = self.function(self._inputs(values))
        if self.units:
            return outputs[:, 0] * self.units[1] + self.units[0]
        if outputs.shape[1] > 2:
            return softmax(outputs)[:, self.wanted]
        return 1 / (1 + np.exp(np.minimum(outputs[:, 0] - outputs[:, 1], 700)))

    def chances(self, values: Floats, others: pd.DataFrame | None = None) -> Floats:
        return softmax(self.function(self._inputs(values)))

    @cached_property
    def _inputs(self) -> "DecisionInputs":
        return DecisionInputs(self.features)


class DecisionInputs:
    """Each code, and a blank where that was learned, is a 0/1 input beside a typical value."""

    def __init__(self, features: tuple[Feature, ...]) -> None:
        self.features, self.standardise = features, Standardiser(features)
        codes = [(*x.special, *[np.nan] * x.takes_blank) for x in features]
        self.marked = np.arange(len(features)).repeat([len(own) for own in codes])
        self.codes = np.concatenate(codes)
        self.sources = np.append(self.standardise.sources, self.marked)

    def __call__(self, values: Floats) -> Floats:
        if not len(self.marked):
            return self.standardise(values)
        cells = values[:, self.marked]
        marks = np.where(np.isnan(self.codes), np.isnan(cells), cells == self.codes)
        return np.hstack([self.standardise(with_typical(self.features, values)), marks])


def train_model(
    features: tuple[Feature, ...],
    values: Floats,
    outcome: Floats,
    levels: int,
    wanted: int,
    kind: str,
    split: Split,
    seed: int,
) -> TrainedModel:
    """`outcome` holds codes of `levels` labels or, if that is 0, the number to predict."""
    if len(values) < MIN_ROWS:
        raise InputError(
            f"Training a model needs at least {MIN_ROWS} rows with no blank in a feature or the "
            f"outcome; there are {len(values)}."
        )
    if np.ptp(outcome[split.train]) == 0:
        raise InputError(
            "The outcome is the same in all or nearly all rows, so there is nothing to learn. "
            "Choose another outcome, or add rows."
        )
    units = None if levels else (float(outcome.mean()), float(outcome.std()))
    answers = (outcome - units[0]) / units[1] if units else outcome
    examples = Examples(DecisionInputs(features)(values), answers, levels)
    function: Network | Trees
    if kind == "neural":
        function = train_network(examples.take(split.train), examples.take(split.stop), seed)
    elif kind == "logistic":
        function = fit_linear(examples.take(split.seen))
    else:
        function = fit_trees(examples.take(split.seen), seed)
    return TrainedModel(features, function, units, wanted)

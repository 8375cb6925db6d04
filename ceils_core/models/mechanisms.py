"""Structural equations: how each feature follows from its parents (the paper's algorithm 1)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, listing, quote
from ceils_core.models.estimator_equation import EstimatorEquation, fit_estimator, is_estimator
from ceils_core.models.examples import MIN_ROWS, Examples, is_learnable, split_rows
from ceils_core.models.flat import FlatModel, as_arrays, input_sources
from ceils_core.models.linear import fit_linear
from ceils_core.models.network import Network, Standardiser, model_inputs, softmax
from ceils_core.models.quality import Quality, level_quality, number_quality
from ceils_core.models.training import train_network
from ceils_core.models.trees import Trees, fit_trees
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import decode
from ceils_core.table.formula import Formula, evaluate
from ceils_core.types import Floats

Equation: TypeAlias = Callable[[pd.DataFrame], Any]
Choice: TypeAlias = str | Equation | Formula  # Or a scikit-learn estimator.
MECHANISMS = ("neural", "linear", "trees")
UNJUDGED = Quality(rows=0)


@dataclass(frozen=True, eq=False)
class Mechanism:
    child: Feature
    parents: tuple[Feature, ...]
    kind: Literal["neural", "linear", "trees", "estimator", "known", "exact"]
    function: Network | Trees | EstimatorEquation | Equation | Formula
    quality: Quality = UNJUDGED
    note: str = ""

    def predict(self, parent_values: Floats) -> Floats:
        """The child's expected value or rank; for an unordered child, each level's probability."""
        if isinstance(self.function, Formula):
            return self._evaluate_formula(self.function, parent_values)
        if isinstance(self.function, EstimatorEquation):
            return self.function(parent_values)
        if not isinstance(self.function, Network | Trees):
            return self._evaluate_equation(self.function, parent_values)
        return self.in_own_units(self.function(self._standardise(parent_values)))

    @cached_property
    def _standardise(self) -> Standardiser:
        return Standardiser(self.parents)

    @property
    def flat(self) -> FlatModel | None:
        """Its outputs are those that `in_own_units` takes. None if it is code or a formula."""
        if not isinstance(self.function, Network | Trees):
            return None
        parents, function = self.parents, as_arrays(self.function)
        return FlatModel(function, lambda x, _: model_inputs(parents, x), input_sources(parents))

    def in_own_units(self, outputs: Floats) -> Floats:
        if self.child.kind == "unordered":
            return softmax(outputs)
        return outputs[:, 0] * self.child.std + self.child.mean

    def judged_on(self, parent_values: Floats, actual: Floats) -> "Mechanism":
        predicted = self.predict(parent_values)
        if self.child.kind == "unordered":
            return replace(
                self, quality=level_quality(actual, predicted.argmax(axis=1).astype(float))
            )
        return replace(self, quality=number_quality(actual, predicted))

    def _evaluate_formula(self, formula: Formula, parent_values: Floats) -> Floats:
        columns = zip(self.parents, parent_values.T, strict=True)
        numbers = evaluate(formula, {x.name: x.amounts(cells) for x, cells in columns})
        # A division by zero gives a number past the range, with which no plan passes.
        return np.where(np.isfinite(numbers), numbers, self.child.high + 100 * self.child.std)

    def _evaluate_equation(self, equation: Equation, parent_values: Floats) -> Floats:
        what = f"The equation for {quote(self.child.name)}"
        parents = decode(self.parents, parent_values)
        try:
            numbers = np.asarray(equation(parents), dtype=float).ravel()
        except Exception as error:
            raise InputError(
                f"{what} failed on its parents, {listing(parents)}: {type(error).__name__}: {error}"
            ) from error
        if len(numbers) != len(parent_values) or not np.isfinite(numbers).all():
            raise InputError(f"{what} must give one finite number a row.")
        if self.child.kind != "unordered":
            return numbers
        if len(self.child.levels) != 2 or ((numbers < 0) | (numbers > 1)).any():
            raise InputError(
                f"{what} can't describe an unordered category, unless it has two levels and the "
                "equation gives the probability of the second. Use 'neural' or 'linear'."
            )
        return np.column_stack([1 - numbers, numbers])


def fit_mechanism(
    child: Feature,
    parents: tuple[Feature, ...],
    parent_values: Floats,
    actual: Floats,
    choice: Choice,
    seed: int,
) -> Mechanism:
    if isinstance(choice, Formula):
        _check_operands(child, parents, choice)
        return Mechanism(child, parents, "exact", choice)
    cells = np.column_stack([parent_values, actual])
    known = is_learnable((*parents, child), cells)
    if not known.any():
        names = listing(feature.name for feature in (child, *parents))
        raise InputError(f"No row has all of {names}, so there is none to learn an equation from.")
    if not known.all():
        parent_values, actual = parent_values[known], actual[known]
    split = split_rows(len(actual), seed)
    held_out = parent_values[split.held_out], actual[split.held_out]
    if is_estimator(choice):
        seen = parent_values[split.seen], actual[split.seen]
        equation = fit_estimator(choice, child, parents, *seen, seed)
        return Mechanism(child, parents, "estimator", equation).judged_on(*held_out)
    if not isinstance(choice, str):
        return Mechanism(child, parents, "known", choice).judged_on(parent_values, actual)
    inputs = model_inputs(parents, parent_values)
    if child.kind == "unordered":
        examples = Examples(inputs, actual, len(child.levels))
    else:
        examples = Examples(inputs, (actual - child.mean) / child.std, 0)
    if choice == "trees":
        trees = fit_trees(examples.take(split.seen), seed)
        return Mechanism(child, parents, "trees", trees).judged_on(*held_out)
    line = fit_linear(examples.take(split.seen))

    note = ""
    if choice == "neural" and len(actual) < MIN_ROWS:
        note = f"A network needs {MIN_ROWS} rows, so the linear equation is used."
    elif choice == "neural":
        network = train_network(examples.take(split.train), examples.take(split.stop), seed)
        if _beats(network, line, examples.take(split.held_out)):
            return Mechanism(child, parents, "neural", network).judged_on(*held_out)
        note = "The network did not beat the linear equation on held-out rows, so that is used."
    judged = Mechanism(child, parents, "linear", line, note=note).judged_on(*held_out)
    # Nothing is left to decide, so the final line learns from the held-out rows too.
    return replace(judged, function=fit_linear(examples))


def _check_operands(child: Feature, parents: tuple[Feature, ...], formula: Formula) -> None:
    what = f"{quote(child.name)} is declared to be {formula}"
    if {str(parent.name) for parent in parents} != set(formula.names):
        mend = "Otherwise, remove the formula."
        raise InputError(f"{what}, so those must be features, and its only causes. {mend}")
    if child.is_category or not all(parent.is_amount for parent in parents):
        raise InputError(f"{what}, so it and they must be numbers.")


def _beats(network: Network, line: Network, held_out: Examples) -> bool:
    """Whether the network's lead is more than one standard error, and so hardly luck."""
    lead = held_out.losses(line(held_out.inputs)) - held_out.losses(network(held_out.inputs))
    return bool(lead.mean() > lead.std(ddof=1) / np.sqrt(len(lead)) + 1e-9)

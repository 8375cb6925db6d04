"""A mixed-integer linear program, and the only place that talks to the solver."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass

import highspy
import numpy as np
from scipy import sparse

from ceils_core.recourse.engines.exact.budget import Budget
from ceils_core.recourse.engines.exact.sums import Sum
from ceils_core.types import Floats

Status = highspy.HighsModelStatus
# Bounds are widened by this share, well past the solver's tolerance, which slivers can confuse.
PAD = 2e-5
DUST = 1e-7
# The solver's tolerances are absolute, and it gave wrong proofs where numbers ran into billions.
# A variable or a requirement that can be larger than this is therefore written in a larger unit.
LARGEST = 2.0**20
FEW_STEPS = 64
OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "threads": 1,
    "small_matrix_value": 1e-12,
    "presolve": "off",  # With it, HiGHS 1.16 called some small programs infeasible that are not.
    "mip_abs_gap": 0.0,
    # The native search has done the guessing.
    "mip_heuristic_effort": 0.0,
    **{f"mip_heuristic_run_{name}": False for name in ("rins", "rens", "root_reduced_cost")},
}


class UnwritableError(Exception):
    """Its message names the part of a problem that has no linear form."""


@dataclass(frozen=True, eq=False)
class Solution:
    """No point is lower than `bound`. `point` is the lowest one found, if any was."""

    bound: float
    point: Floats | None

    def __call__(self, value: Sum) -> float:
        assert self.point is not None
        return value.constant + sum(x * self.point[i] for i, x in value.terms.items())


class Program:
    """Every variable has finite bounds. Nothing is solved after the `deadline`."""

    def __init__(self, deadline: float) -> None:
        self.deadline = deadline
        self.low: list[float] = []
        self.high: list[float] = []
        self.is_whole: list[bool] = []
        self.is_impossible = False
        self.budget = Budget(self.bounds)
        self._rows: list[tuple[Sum, float, float]] = []
        self._blocks: list[tuple[sparse.csr_array, Floats, Floats]] = []

    def variable(self, low: float, high: float, *, whole: bool = False) -> Sum:
        """One that needs a larger unit may lie between whole numbers."""
        self.is_impossible |= low > high
        if low >= high:
            return Sum(float(low))
        unit = float(_unit(max(-low, high)))
        self.low.append(float(low) / unit)
        self.high.append(float(high) / unit)
        self.is_whole.append(whole and unit == 1)
        return Sum(0.0, {len(self.low) - 1: unit})

    def flag(self) -> Sum:
        return self.variable(0, 1, whole=True)

    def named(self, value: Sum, low: float, high: float, *, whole: bool = False) -> Sum:
        """A variable that equals the value, which must then lie within these bounds."""
        variable = self.variable(low, high, whole=whole)
        self.require(variable - value, 0, 0)
        self.budget.note(variable, self.budget.envelope(value))
        return variable

    def require(self, value: Sum, low: float = -math.inf, high: float = math.inf) -> None:
        if value.terms:
            self._rows.append((value, low, high))
        else:
            self.is_impossible |= not low - DUST <= value.constant <= high + DUST

    def require_if(self, flag: Sum, value: Sum, high: float) -> None:
        """Where the flag is 1, the value is at most `high`."""
        if (excess := self.bounds(value)[1] - high) > 0:
            self.require(value + excess * flag, high=high + excess)

    def require_rows(self, matrix: sparse.csr_array, low: Floats, high: Floats) -> None:
        """Many at once, with a column for each variable so far."""
        self._blocks.append((matrix, low, high))

    def matrix(self, values: Sequence[Sum]) -> tuple[sparse.csr_array, Floats]:
        """The values' weights, with a line for each, and their constants."""
        starts = np.cumsum([0, *(len(value.terms) for value in values)])
        variables = np.array([i for value in values for i in value.terms], dtype=np.intp)
        weights = np.array([x for value in values for x in value.terms.values()], dtype=float)
        matrix = sparse.csr_array((weights, variables, starts), (len(values), len(self.low)))
        return matrix, np.array([value.constant for value in values])

    def bounds(self, value: Sum) -> tuple[float, float]:
        """From its variables' own bounds alone."""
        ends = [(x * self.low[i], x * self.high[i]) for i, x in value.terms.items()]
        return value.constant + sum(map(min, ends)), value.constant + sum(map(max, ends))

    def tight_bounds(self, values: Sequence[Sum]) -> list[tuple[float, float]]:
        """From all that is required so far, with whole numbers relaxed.

        Each is worked out again from the solver's dual values (Neumaier and Shcherbina, 2004), so
        it holds however loosely the solver worked.
        """
        found = [self.bounds(value) for value in values]
        if not any(value.terms for value in values):
            return found
        matrix, row_low, row_high = self._all_rows()
        solver, across = self._solver(relaxed=True), matrix.T.tocsr()
        solver.setOptionValue("simplex_strategy", 4)  # Primal, as only the objective changes.
        low, high, every = np.array(self.low), np.array(self.high), np.arange(len(self.low))

        def least(costs: Floats) -> float:
            solver.changeColsCost(len(every), every, costs)
            solver.run()
            # Any duals give a true bound, even none from a solver that ran out of time.
            duals = np.resize(np.nan_to_num(solver.getSolution().row_dual), len(row_low))
            ends = np.where(duals > 0, row_low, row_high)
            duals, ends = (np.where(np.isfinite(ends), x, 0) for x in (duals, ends))
            rest = costs - across @ duals
            parts = np.append(duals * ends, np.minimum(rest * low, rest * high))
            return float(parts.sum() - 1e-12 * np.abs(parts).sum())

        weights = self.matrix(values)[0].toarray()
        for k, (value, costs) in enumerate(zip(values, weights, strict=True)):
            if value.terms and time.monotonic() < self.deadline:
                bottom, top = least(costs) + value.constant, value.constant - least(-costs)
                pad = PAD * (1 + abs(bottom) + abs(top))
                bottom, top = max(found[k][0], bottom - pad), min(found[k][1], top + pad)
                self.is_impossible |= bottom > top
                found[k] = found[k] if bottom > top else (bottom, top)
        return found

    def minimise(self, value: Sum, gap: float) -> Solution:
        """Until the bound is within this share of the lowest point, or time is up."""
        if self.is_impossible:
            return Solution(math.inf, None)
        if not self.low:
            return Solution(value.constant, np.empty(0))
        solver, every = self._solver(relaxed=False), np.arange(len(self.low))
        # The solver overlooks a tiny saving for each step, and over many steps that adds up.
        zoom = max(1.0, self._sizes.max() / FEW_STEPS)
        solver.changeColsCost(len(every), every, zoom * self.matrix([value])[0].toarray()[0])
        solver.changeObjectiveOffset(zoom * value.constant)
        solver.setOptionValue("mip_rel_gap", gap)
        solver.run()
        status, info = solver.getModelStatus(), solver.getInfo()
        if status == Status.kInfeasible:
            return Solution(math.inf, None)
        if status not in (Status.kOptimal, Status.kTimeLimit):
            return Solution(-math.inf, None)
        has_point = info.primal_solution_status == highspy.kSolutionStatusFeasible
        point = np.array(solver.getSolution().col_value) if has_point else None
        return Solution(info.mip_dual_bound / zoom, point)

    @property
    def _sizes(self) -> Floats:
        return np.maximum(np.negative(self.low), self.high)

    def _all_rows(self) -> tuple[sparse.csr_array, Floats, Floats]:
        matrix, constants = self.matrix([value for value, _, _ in self._rows])
        low, high = (np.array([row[k] for row in self._rows]) - constants for k in (1, 2))
        units = _unit(abs(matrix) @ self._sizes)
        matrix.data /= units.repeat(np.diff(matrix.indptr))
        self._blocks, self._rows = [*self._blocks, (matrix, low / units, high / units)], []
        matrices, lows, highs = zip(*self._blocks, strict=True)
        for block in matrices:
            block.resize(block.shape[0], len(self.low))
        self._blocks = [(sparse.vstack(matrices, "csr"), np.hstack(lows), np.hstack(highs))]
        return self._blocks[0]

    def _solver(self, *, relaxed: bool) -> highspy.Highs:
        solver, (matrix, low, high) = highspy.Highs(), self._all_rows()
        for name, value in OPTIONS.items():
            solver.setOptionValue(name, value)
        solver.setOptionValue("time_limit", max(self.deadline - time.monotonic(), 0.0))
        solver.addVars(len(self.low), np.array(self.low), np.array(self.high))
        solver.addRows(len(low), low, high, matrix.nnz, matrix.indptr, matrix.indices, matrix.data)
        if not relaxed:
            whole = np.flatnonzero(self.is_whole)
            solver.changeColsIntegrality(len(whole), whole, np.ones(len(whole), dtype=np.uint8))
        return solver


def _unit(size: Floats | float) -> Floats:
    """A power of two, since dividing by one loses nothing."""
    unit: Floats = 2 ** np.ceil(np.log2(np.maximum(size / LARGEST, 1)))
    return unit

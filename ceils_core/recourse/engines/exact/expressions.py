"""Formulas' values and conditions' breaches."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ceils_core.recourse.constraints.condition import DUST
from ceils_core.recourse.engines.exact.pieces import above_all, grain, greater, lesser, product
from ceils_core.recourse.engines.exact.program import Program, UnwritableError
from ceils_core.recourse.engines.exact.quantities import Quantity
from ceils_core.recourse.engines.exact.sums import ZERO, Sum, total, weighted
from ceils_core.table.columns import Feature
from ceils_core.table.expression import Comparison, Constant, Logic, Name, Truth, Value


def amount_of(feature: Feature, quantity: Quantity) -> Sum:
    if not feature.is_category:
        return quantity.value
    return weighted(feature.amounts(quantity.cases.values), quantity.cases.flags)


@dataclass(frozen=True, eq=False)
class Expressions:
    """`what` names the formula or the condition, for an error."""

    program: Program
    read: Callable[[Name], Sum]
    what: str

    def value(self, node: Value) -> Sum:
        if isinstance(node, Name):
            return self.read(node)
        if isinstance(node, Constant):
            return Sum(float(node.value))
        first, *rest = map(self.value, node.operands)
        match node.sign:
            case "+":
                return first + rest[0]
            case "-":
                return first - rest[0]
            case "*":
                return product(self.program, first, rest[0])
            case "/":
                return self._ratio(first, rest[0])
            case "min":
                return lesser(self.program, first, rest[0])
        return greater(self.program, first, rest[0] if rest else -first)

    def require(self, node: Truth, flag: Sum) -> None:
        """Where the flag is 1, it holds."""
        if isinstance(node, Logic):
            flags = [flag if node.word == "and" else self.program.flag() for _ in node.parts]
            self.program.require(total(flags) - flag, low=0)
            for part, own in zip(node.parts, flags, strict=True):
                self.require(part, own)
        elif node.sign in ("==", "!="):
            word, signs = ("and", ("<=", ">=")) if node.sign == "==" else ("or", ("<", ">"))
            self.require(
                Logic(word, tuple(Comparison(x, node.left, node.right) for x in signs)), flag
            )
        else:
            gap, dust = self._gap(node)
            size = max(map(abs, gap.terms.values()), default=0) or dust * 1e3
            most = self._last_below(gap, dust) if node.sign in "<>" else dust
            self.program.require_if(flag, gap / size, most / size)

    def breach(self, node: Truth) -> Sum:
        """At least how far it is from holding, as `Condition` measures that."""
        program = self.program
        if isinstance(node, Logic):
            first, *rest = map(self.breach, node.parts)
            for part in rest:
                first = first + part if node.word == "and" else lesser(program, first, part)
            return first
        is_label = isinstance(node.left, Name) and node.left.as_code
        if node.sign == "!=" or (node.sign == "==" and is_label):
            self.require(node, holds := program.flag())
            return 1 - holds
        gap, dust = self._gap(node)
        return above_all(program, [gap - dust, -gap - dust if node.sign == "==" else ZERO, ZERO])

    def keep_within(self, node: Truth, allowance: float) -> None:
        if not allowance:
            self.require(node, Sum(1.0))
        else:
            self.program.require(self.breach(node), high=allowance * (1 + DUST))

    def _gap(self, node: Comparison) -> tuple[Sum, float]:
        """What must not be above 0, and how much counts as 0."""
        left, right = self.value(node.left), self.value(node.right)
        size = sum(max(map(abs, self.program.bounds(side))) for side in (left, right))
        return right - left if node.sign[0] == ">" else left - right, DUST * size + 1e-300

    def _last_below(self, gap: Sum, dust: float) -> float:
        """The highest value under 0 that the gap can take, or 0 if that isn't known."""
        if not gap.terms:
            return -dust
        if (step := grain(self.program, gap)) < 1000 * dust:
            return 0.0
        offset = gap.constant / step
        return step * (offset - math.floor(offset + 1e-9)) - step + dust

    def _ratio(self, top: Sum, bottom: Sum) -> Sum:
        low, high = self.program.bounds(bottom)
        if low <= 0 <= high:
            raise UnwritableError(f"{self.what} where its divisor can be 0")
        if not bottom.terms:
            return top / low
        corners = [x / y for x in self.program.bounds(top) for y in (low, high)]
        ratio = self.program.variable(min(corners), max(corners))
        size = max(abs(low), abs(high))
        self.program.require((product(self.program, ratio, bottom) - top) / size, -1e-9, 1e-9)
        return ratio

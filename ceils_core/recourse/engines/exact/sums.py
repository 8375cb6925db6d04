"""Linear expressions in a program's variables."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Sum:
    """`terms` maps a variable's number to its weight."""

    constant: float = 0.0
    terms: dict[int, float] = field(default_factory=dict)

    __array_ufunc__ = None  # So that a NumPy number times a sum is a sum.

    def __add__(self, other: "Sum | float") -> "Sum":
        return weighted((1, 1), (self, other))

    def __sub__(self, other: "Sum | float") -> "Sum":
        return weighted((1, -1), (self, other))

    def __rsub__(self, other: float) -> "Sum":
        return weighted((-1, 1), (self, other))

    def __mul__(self, factor: float) -> "Sum":
        return weighted((factor,), (self,))

    def __truediv__(self, divisor: float) -> "Sum":
        return self * (1 / divisor)

    def __neg__(self) -> "Sum":
        return self * -1

    __radd__, __rmul__ = __add__, __mul__


ZERO, ONE = Sum(), Sum(1.0)


def weighted(weights: Iterable[float], parts: Iterable[Sum | float]) -> Sum:
    constant, terms = 0.0, dict[int, float]()
    for weight, part in zip(map(float, weights), parts, strict=True):
        if not isinstance(part, Sum):
            constant += weight * float(part)
        elif weight:
            constant += weight * part.constant
            for variable, factor in part.terms.items():
                terms[variable] = terms.get(variable, 0.0) + weight * factor
    return Sum(constant, {variable: factor for variable, factor in terms.items() if factor})


def total(parts: Iterable[Sum | float]) -> Sum:
    parts = list(parts)
    return weighted([1] * len(parts), parts)

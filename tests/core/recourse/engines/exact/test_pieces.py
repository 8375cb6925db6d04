import itertools
import math

import pytest

from ceils_core.recourse.engines.exact import pieces
from ceils_core.recourse.engines.exact.program import Program

CASES = {
    "relu": (lambda p, x, y: pieces.relu(p, x - y), lambda x, y: max(x - y, 0)),
    "lesser": (pieces.lesser, min),
    "greater": (pieces.greater, max),
    "clipped": (
        lambda p, x, y: pieces.clipped(p, x + y, -1, 4),
        lambda x, y: min(max(x + y, -1), 4),
    ),
    "rounded": (
        lambda p, x, y: pieces.rounded(p, x / 3 + y, (-9, 9)),
        lambda x, y: round(x / 3 + y),
    ),
    "product": (pieces.product, lambda x, y: x * y),
    "fine product": (
        lambda p, x, y: pieces.product(p, x, y + x / math.pi),
        lambda x, y: x * (y + x / math.pi),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_piece_can_take_its_true_value_and_hardly_any_other(name):
    write, true = CASES[name]
    for point in itertools.product([-4, 0, 5], [-2, 3]):
        program = Program(math.inf)
        x, y = (program.variable(-4, 5, whole=True) for _ in point)
        value = write(program, x, y)
        for variable, number in zip((x, y), point, strict=True):
            program.require(variable, number, number)
        least, most = (way * program.minimise(way * value, 0).bound for way in (1, -1))
        assert least - 1e-5 <= true(*point) <= most + 1e-5
        assert most - least < 0.01


def test_tight_bounds_enclose_the_true_ones_closely():
    program = Program(math.inf)
    x, y = program.variable(0, 10), program.variable(0, 10)
    program.require(x + 2 * y, high=4)
    ((low, high),) = program.tight_bounds([3 * x - y + 1])
    assert -1.01 < low <= -1
    assert 13 <= high < 13.01

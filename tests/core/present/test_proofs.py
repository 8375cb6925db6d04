import pytest

from ceils_core.present.proofs import standing


@pytest.mark.parametrize(
    ("cost", "bound", "words"),
    [
        (103, 100, "It is within 3% of the cheapest."),
        (103.1, 100, "It is within 4% of the cheapest."),
        (100.2, 100, "It is within 1% of the cheapest."),
        (9, 1.239, "No plan costs less than 1.23."),
        (9, 0, ""),
    ],
)
def test_a_bound_is_never_rounded_into_a_stronger_claim(cost, bound, words):
    assert standing(cost, bound) == words

import numpy as np
import pytest

from ceils_core.analysis.score_check import check_scores

OURS = np.random.default_rng(0).random(50)


@pytest.mark.parametrize(
    ("theirs", "reading"),
    [
        (OURS.astype("float32").astype(float), ""),
        (OURS.round(2), ""),
        ((100 * OURS).round(), "as percentages"),
        ((1 - OURS).round(4), "as the chance of the other label"),
    ],
)
def test_rounded_scores_match(theirs, reading):
    check = check_scores(OURS, theirs, is_probability=True)
    assert (check.rows, check.reading, len(check.differing)) == (50, reading, 0)


def test_the_rows_that_differ_most_come_first():
    theirs = OURS.round(4)
    theirs[[3, 7, 9]] += [0.001, -0.02, np.nan]
    check = check_scores(OURS, theirs, is_probability=True)
    assert (check.rows, check.differing.tolist()) == (49, [7, 3])
    assert check.largest_gap == pytest.approx(0.02, abs=1e-4)


def test_decisions_are_not_taken_for_rounded_probabilities():
    assert len(check_scores(OURS, OURS.round(), is_probability=True).differing) > 45

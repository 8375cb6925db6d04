"""Means and intervals, from scripted participants whose answers are known."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ceils_core.study.database import Database
from ceils_core.study.design import Question
from ceils_core.study.export import Responses
from ceils_core.study.results import by_condition, differences, included, option_counts
from ceils_core.study.template import first_design
from tests.studies import Clock, carry_on, first_answers, join, opened


@pytest.fixture
def database():
    return Database("sqlite://", Clock(), min)


def rate(database, study, ratings, attention="2", pages=99):
    """`ratings` holds the answers to `fair`, in order, for each condition."""
    left = {condition: iter(values) for condition, values in ratings.items()}

    def answers(page):
        if page.stage == "case":
            return first_answers(page) | {"fair": str(next(left[page.trial.condition]))}
        return {"attention": attention} if page.stage == "after" else first_answers(page)

    return carry_on(database, study, join(database, study), answers, pages)


def estimates(database, study, name="fair", unfinished=False, inattentive=True):
    everything = Responses(database, study).answers()
    answers = included(everything, unfinished=unfinished, inattentive=inattentive)
    question = next(x for x in study.design.questions if x.name == name)
    return by_condition(study.design, question, answers), differences(
        study.design, question, answers
    )


def test_within_participants_each_counts_once_and_differences_are_paired(database):
    study = opened(database, 4)
    for causal, other in [([3, 5], [2, 4]), ([5, 5], [3, 3]), ([7, 5], [1, 5])]:
        rate(database, study, {"causal": causal, "non_causal": other})
    means, gaps = estimates(database, study)
    margin = 4.302653 / math.sqrt(3)  # Means of 4, 5 and 6, and t from a table.
    causal, other, gap = means["causal"], means["non_causal"], gaps["causal", "non_causal"]
    assert [(x.mean, x.participants) for x in (causal, other, gap)] == [(5, 3), (3, 3), (2, 3)]
    assert causal.interval == pytest.approx((5 - margin, 7))  # It ends where the scale does.
    assert other.interval is None  # Three equal means don't prove that everyone's is 3.
    assert gap.interval == pytest.approx((2 - margin, 2 + margin))


def test_a_group_that_answers_alike_still_has_a_difference_from_another(database):
    study = opened(database, 1, within=False)
    for other in (2, 3, 4):
        rate(database, study, {"causal": [5]})
        rate(database, study, {"non_causal": [other]})
    margin = 4.302653 / math.sqrt(3)
    gap = estimates(database, study)[1]["causal", "non_causal"]
    assert gap.interval == pytest.approx((2 - margin, 2 + margin))


def test_differences_agree_with_scipy(database):
    one, other = [1, 4, 6, 7, 5], [2, 3, 2, 4, 4]
    within, between = opened(database), opened(database, 1, within=False)
    for x, y in zip(one, other, strict=True):
        rate(database, within, {"causal": [x], "non_causal": [y]})
        rate(database, between, {"causal": [x]})
        rate(database, between, {"non_causal": [y]})
    for study, test in [
        (within, stats.ttest_rel(one, other)),
        (between, stats.ttest_ind(one, other, equal_var=False)),
    ]:
        gap = estimates(database, study)[1]["causal", "non_causal"]
        assert gap.interval == pytest.approx(test.confidence_interval())


def share(choices):
    """`choices` has a line a participant, with 1 for each causal plan chosen."""
    people = pd.Index(np.repeat(range(len(choices)), len(choices[0])), name="participant")
    answers = pd.DataFrame({"question": "preferred", "value": np.ravel(choices)}, people)
    design = first_design("Test")
    return by_condition(design, design.asked("comparison")[0], answers)[None]


@pytest.mark.parametrize("repeats", [1, 4])
@pytest.mark.parametrize("chose", [0, 3, 8])
def test_people_who_always_choose_alike_get_wilsons_interval_however_often_asked(chose, repeats):
    found = share([[int(person < chose)] * repeats for person in range(8)])
    assert found.interval == pytest.approx(stats.binomtest(chose, 8).proportion_ci(method="wilson"))


def test_a_share_narrows_as_far_as_repeated_choices_are_independent():
    by_person, by_answer = (
        stats.binomtest(n // 2, n).proportion_ci(method="wilson") for n in (8, 32)
    )
    assert share([[0, 1, 0, 1]] * 8).interval == pytest.approx(by_answer)
    mixed = share([[0, 0, 0, 1], [0, 1, 1, 1]] * 4)
    assert by_person.low < mixed.interval[0] < by_answer.low


def test_options_are_counted_by_condition(database):
    question = Question(name="fair", stage="case", kind="options", text="?", options=("1", "2"))
    study = opened(database, 4, questions=[question])
    rate(database, study, {"causal": [1, 1], "non_causal": [1, 2]})
    counts = option_counts(study.design, question, Responses(database, study).answers())
    assert counts == {"causal": [2, 0], "non_causal": [1, 1]}


def test_the_inattentive_and_the_unfinished_can_be_left_out(database):
    study = opened(database, 1, conditions=["causal"])
    assert estimates(database, study) == ({}, {})
    rate(database, study, {"causal": [7]})
    rate(database, study, {"causal": [1]}, attention="5")
    rate(database, study, {"causal": [1]}, pages=3)
    assert estimates(database, study)[0]["causal"].mean == 4
    assert estimates(database, study, unfinished=True)[0]["causal"].mean == 3
    alone = estimates(database, study, inattentive=False)[0]["causal"]
    assert (alone.mean, alone.interval) == (7, None)


def test_choosing_one_side_every_time_favours_neither_plan(database):
    study = opened(database)
    carry_on(database, study, join(database, study))
    assert estimates(database, study, "preferred")[0][None].mean == 0.5


def test_between_participants_a_choice_is_also_summed_over_everyone(database):
    study = opened(database, within=False)
    for _ in range(2):
        carry_on(database, study, join(database, study))
    shares, gaps = estimates(database, study, "preferred")
    people = {name: share.participants for name, share in shares.items()}
    assert (people, len(gaps)) == ({None: 2, "causal": 1, "non_causal": 1}, 1)

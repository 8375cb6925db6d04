"""Means with 95% intervals, in which each participant counts once however many cases they rated."""

import itertools
from dataclasses import dataclass, replace

import pandas as pd
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import CompareMeans, DescrStatsW

from ceils_core.study.design import Condition, Design, Question

TINY = 1e-12  # Equal means can differ by rounding.


@dataclass(frozen=True)
class Estimate:
    """`interval` is None with too few participants, or if they don't differ at all."""

    mean: float
    interval: tuple[float, float] | None
    participants: int


def included(answers: pd.DataFrame, *, unfinished: bool, inattentive: bool) -> pd.DataFrame:
    keep = answers["confirmed"].eq(1)
    keep &= answers["status"].eq("finished") | unfinished
    keep &= answers["passed_attention"].ne(0) | inattentive
    return answers[keep.to_numpy()]


def by_condition(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[Condition | None, Estimate]:
    """None stands for everyone, whatever their condition."""
    return {
        name: _share(lines) if question.kind == "choice" else _rating(lines, question.points)
        for name, lines in _groups(design, question, answers).items()
    }


def differences(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[tuple[Condition, Condition], Estimate]:
    """The first condition less the second: paired within participants, and Welch's between."""
    means = {name: _means(x) for name, x in _groups(design, question, answers).items() if name}
    found = {}
    for (first, one), (second, other) in itertools.combinations(means.items(), 2):
        if not design.within:
            found[first, second] = _welch(one, other)
        elif len(paired := (one - other).dropna()):
            found[first, second] = _student(paired)
    return found


def option_counts(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[Condition | None, list[int]]:
    """How many answers named each option, in the question's order."""
    return {
        name: [int(lines["answer"].eq(option).sum()) for option in question.options]
        for name, lines in _groups(design, question, answers).items()
    }


def _groups(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[Condition | None, pd.DataFrame]:
    lines = answers[answers["question"] == question.name]
    groups: dict[Condition | None, pd.DataFrame] = {None: lines}
    if question.stage == "case" or not design.within:
        groups = groups if question.kind == "choice" else {}  # Everyone compared the same plans.
        groups |= {name: lines[lines["condition"] == name] for name in design.conditions}
    return {name: group for name, group in groups.items() if len(group)}


def _means(lines: pd.DataFrame) -> pd.Series:
    return lines["value"].astype(float).groupby("participant").mean()


def _rating(lines: pd.DataFrame, points: int) -> Estimate:
    found = _student(_means(lines))
    if not found.interval:
        return found
    low, high = found.interval
    return replace(found, interval=(max(low, 1.0), min(high, float(points))))


def _share(lines: pd.DataFrame) -> Estimate:
    """Wilson's interval, since a t interval shrinks to nothing as people come to agree.

    Its sample size is the effective one (Korn and Graubard's): one a participant if each always
    chooses alike, and at most one an answer.
    """
    means = _means(lines)
    share, count = float(means.mean()), len(means)
    if count < 2:
        return Estimate(share, None, count)
    size = float(count)
    if 0 < share < 1:
        variance = (stats.t.ppf(0.975, count - 1) / stats.norm.ppf(0.975) * means.sem()) ** 2
        size = min(max(share * (1 - share) / max(variance, TINY), count), len(lines))
    return Estimate(share, proportion_confint(share * size, size, method="wilson"), count)


def _student(values: pd.Series) -> Estimate:
    varies = len(values) > 1 and values.sem() >= TINY
    interval = DescrStatsW(values).tconfint_mean() if varies else None
    return Estimate(float(values.mean()), interval, len(values))


def _welch(one: pd.Series, other: pd.Series) -> Estimate:
    varies = min(len(one), len(other)) > 1 and max(one.sem(), other.sem()) >= TINY
    interval = (
        CompareMeans.from_data(one, other).tconfint_diff(usevar="unequal") if varies else None
    )
    return Estimate(float(one.mean() - other.mean()), interval, len(one) + len(other))

"""Means with 95% intervals, in which each participant counts once however many cases they rated."""

import itertools
import math
from dataclasses import dataclass

import pandas as pd
from scipy import stats

from ceils_core.study.design import Condition, Design, Question


@dataclass(frozen=True)
class Estimate:
    """`margin` is half the interval, and None with too few participants for one."""

    mean: float
    margin: float | None
    participants: int


def included(answers: pd.DataFrame, *, unfinished: bool, inattentive: bool) -> pd.DataFrame:
    keep = answers["confirmed"].eq(1)
    keep &= answers["status"].eq("finished") | unfinished
    keep &= answers["passed_attention"].ne(0) | inattentive
    return answers[keep.to_numpy()]


def by_condition(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[Condition | None, Estimate]:
    """Under None, if the question belongs to no condition."""
    return {name: _estimate(x) for name, x in _participant_means(design, question, answers).items()}


def differences(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[tuple[Condition, Condition], Estimate]:
    """The first condition less the second: paired within participants, and Welch's between."""
    means = {name: x for name, x in _participant_means(design, question, answers).items() if name}
    found = {}
    for (first, one), (second, other) in itertools.combinations(means.items(), 2):
        if not design.within:
            found[first, second] = _welch(one, other)
        elif len(paired := (one - other).dropna()):
            found[first, second] = _estimate(paired)
    return found


def _participant_means(
    design: Design, question: Question, answers: pd.DataFrame
) -> dict[Condition | None, pd.Series]:
    lines = answers[answers["question"] == question.name]
    groups: dict[Condition | None, pd.DataFrame] = {None: lines}
    if question.stage == "case" or not design.within:
        groups = {name: lines[lines["condition"] == name] for name in design.conditions}
    return {
        name: group["value"].astype(float).groupby("participant").mean()
        for name, group in groups.items()
        if len(group)
    }


def _estimate(values: pd.Series) -> Estimate:
    count = len(values)
    margin = float(stats.t.ppf(0.975, count - 1) * values.sem()) if count > 1 else None
    return Estimate(float(values.mean()), margin, count)


def _welch(one: pd.Series, other: pd.Series) -> Estimate:
    gap, count = float(one.mean() - other.mean()), len(one) + len(other)
    if min(len(one), len(other)) < 2:
        return Estimate(gap, None, count)
    if not (variance := one.sem() ** 2 + other.sem() ** 2):
        return Estimate(gap, 0.0, count)
    freedom = variance**2 / sum(x.sem() ** 4 / (len(x) - 1) for x in (one, other))
    return Estimate(gap, float(stats.t.ppf(0.975, freedom)) * math.sqrt(variance), count)

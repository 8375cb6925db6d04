"""First guesses for a new table. The dashboard shows each of them for the user to correct."""

from dataclasses import replace

import pandas as pd

from ceils_core.analysis.flags import UNKNOWN, holds_dates, holds_numbers, is_id
from ceils_core.errors import InputError
from ceils_core.models.fit import Fit
from ceils_core.models.goal import AtLeast
from ceils_core.models.recipe import MAX_FEATURES
from ceils_core.project.project import Project
from ceils_core.project.table import Table
from ceils_core.recourse.constraints.constraint import Constraint
from ceils_core.recourse.constraints.constraint_set import read_rules
from ceils_core.recourse.constraints.direction import Direction
from ceils_core.recourse.constraints.rules import Rule
from ceils_core.recourse.constraints.value_range import ValueRange
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.table.names import words_in
from ceils_core.types import Label

OUTCOME_WORDS = {"target", "label", "outcome", "decision", "approved", "y"}
WANTED = ("approved", "accepted", "good", "pass", "yes", "y", "true", "1", "1.0")
BAD_NEWS = {"default", "defaulted", "churn", "fraud", "denied", "rejected", "recid", "attrition"}
WANTED_OF_BAD_NEWS = ("no", "n", "false", "0", "0.0")
INBORN_WORDS = {"age", "birth", "sex", "gender", "race", "ethnicity"}
PROTECTED_WORDS = {
    *("sex", "gender", "race", "ethnicity", "ethnic", "religion", "nationality", "citizenship"),
    *("disability", "birth", "marital", "married", "dependents", "dependants", "children"),
}
FEW_VALUES = 5  # A numeric outcome with no more values than this is taken for labels.


def new_project(name: str, table: Table) -> Project:
    data = table.frame
    label_column = id_column(data)
    usable = [column for column in data if column != label_column and can_be_feature(data[column])]
    if len(usable) < 2:
        raise InputError(
            f"{name} needs at least two columns whose values vary, an outcome and a feature, "
            f"holding numbers or up to {MAX_LEVELS} labels; it has {len(usable)}."
        )
    target = next((c for c in usable if c.lower() in OUTCOME_WORDS), usable[-1])
    rules = {column: first_rule(data[column]) for column in data}
    project = Project(name, table, target, wanted(data[target]), (), label_column, rules=rules)
    first = tuple(column for column in usable if words_in(column) & INBORN_WORDS)
    project = replace(project, about_people=bool(first), tiers=(first,) if first else ())
    return project.with_features([column for column in usable if column != target][:MAX_FEATURES])


def can_be_feature(cells: pd.Series) -> bool:
    distinct = cells.nunique()
    return (
        distinct > 1 and not holds_dates(cells) and (distinct <= MAX_LEVELS or holds_numbers(cells))
    )


def with_target(project: Project, target: str) -> Project:
    project = replace(project, preparation=replace(project.preparation, cutoffs={}))
    label_column = None if project.label_column == target else project.label_column
    desired = wanted(project.data[target])
    changed = replace(project, target=target, desired=desired, label_column=label_column)
    return changed.with_features(project.features)


def wanted(outcome: pd.Series) -> Label:
    if is_numeric(outcome) and outcome.nunique() > FEW_VALUES:
        return AtLeast(float(outcome.quantile(0.5, interpolation="higher")))
    labels = {str(label).lower(): label for label in sorted_levels(outcome)}
    likely = WANTED_OF_BAD_NEWS if words_in(outcome.name) & BAD_NEWS else WANTED
    return next((labels[word] for word in likely if word in labels), [*labels.values()][-1])


def id_column(data: pd.DataFrame) -> str | None:
    return next((str(name) for name, cells in data.items() if is_id(cells)), None)


def never_younger(project: Project, fit: Fit) -> list[Constraint]:
    """Holds each age to its rule's mode and minimum, so that no way out asks to lower it."""
    held: list[Constraint] = []
    for constraint in read_rules(project.active_rules, fit).from_rules:
        match constraint:
            case Direction(feature) if "age" in words_in(feature):
                held.append(constraint)
            case ValueRange(feature, low) if "age" in words_in(feature):
                held.append(ValueRange(feature, low))
    return held


def first_rule(cells: pd.Series) -> Rule:
    words = words_in(cells.name)
    if words & PROTECTED_WORDS:
        return Rule("immutable")
    if "age" in words:
        return Rule("increase_only" if is_numeric(cells) else "immutable")
    if is_numeric(cells) or cells.nunique() > MAX_LEVELS:
        return Rule()
    levels = sorted_levels(cells)
    real = tuple(level for level in levels if str(level).lower() not in UNKNOWN)
    return Rule(levels=real if len(real) < len(levels) else None)

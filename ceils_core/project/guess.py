"""First guesses for a new table. The dashboard shows each of them for the user to correct."""

import re
from dataclasses import replace

import pandas as pd

from ceils_core.errors import InputError
from ceils_core.project.project import Project, Table
from ceils_core.recourse.fitting import MAX_FEATURES
from ceils_core.recourse.goal import AtLeast
from ceils_core.recourse.rules import Rule
from ceils_core.table.columns import MAX_LEVELS, is_numeric, sorted_levels
from ceils_core.types import Label

ID_WORDS = {"id", "idx", "index", "key", "uuid"}
OUTCOME_WORDS = {"target", "label", "outcome", "decision", "approved", "y"}
WANTED = ("approved", "accepted", "good", "pass", "yes", "y", "true", "1", "1.0")
PROTECTED_WORDS = {
    *("sex", "gender", "race", "ethnicity", "ethnic", "religion", "nationality", "citizenship"),
    *("disability", "birth", "marital", "married"),
}
FEW_VALUES = 5  # A numeric outcome with no more values than this is taken for labels.


def new_project(name: str, data: pd.DataFrame) -> Project:
    label_column = id_column(data)
    varying = [column for column in data if column != label_column and data[column].nunique() > 1]
    usable = [c for c in varying if is_numeric(data[c]) or data[c].nunique() <= MAX_LEVELS]
    if len(usable) < 2:
        raise InputError(
            f"{name} needs at least two columns whose values vary, an outcome and a feature, "
            f"holding numbers or up to {MAX_LEVELS} labels; it has {len(usable)}."
        )
    target = next((c for c in usable if c.lower() in OUTCOME_WORDS), usable[-1])
    rules = {column: _rule(data[column]) for column in data}
    project = Project(
        name, Table.of(data), target, wanted(data[target]), (), label_column, rules=rules
    )
    return project.with_features([column for column in usable if column != target][:MAX_FEATURES])


def with_target(project: Project, target: str) -> Project:
    label_column = None if project.label_column == target else project.label_column
    desired = wanted(project.data[target])
    changed = replace(project, target=target, desired=desired, label_column=label_column)
    return changed.with_features(project.features)


def wanted(outcome: pd.Series) -> Label:
    if is_numeric(outcome) and outcome.nunique() > FEW_VALUES:
        return AtLeast(float(outcome.quantile(0.5, interpolation="higher")))
    labels = {str(label).lower(): label for label in sorted_levels(outcome)}
    return next((labels[word] for word in WANTED if word in labels), [*labels.values()][-1])


def id_column(data: pd.DataFrame) -> str | None:
    """The first column that tells rows apart, and is text, is named as an id, or counts up."""
    for name, cells in data.items():
        if cells.is_unique and cells.notna().all():
            counts_up = cells.dtype.kind == "i" and (cells.diff().iloc[1:] == 1).all()
            if not is_numeric(cells) or counts_up or _words(name) & ID_WORDS:
                return str(name)
    return None


def _rule(cells: pd.Series) -> Rule:
    words = _words(cells.name)
    if words & PROTECTED_WORDS:
        return Rule("immutable")
    if "age" in words:
        return Rule("increase_only" if is_numeric(cells) else "immutable")
    return Rule()


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}

"""The flags that say what can exist, what may change, and how fast."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import ceils_core as ceils
from ceils_core.errors import check_number, check_whole
from ceils_core.present.wording import COST_NAMES
from ceils_core.project.edits import column_edits, rule_edits
from ceils_core.project.project import Project
from ceils_core.recourse.constraints.clocks import checked_horizon
from ceils_core.recourse.constraints.rules import MODES, with_mode
from ceils_core.table.columns import Feature
from ceils_core.table.names import match, match_all
from ceils_ui.cli.console import report
from ceils_ui.cli.projects import pairs

# The flags that may be repeated, each with the shape of its value and its help.
BY_FEATURE = {
    "--rule": ("NAME=MODE", ", ".join(MODES)),
    "--clock": ("NAME=PACE", "it grows by itself, by so much a month, such as age=1/12"),
    "--pace": ("NAME=PACE", "the most that a person can change it in a month"),
    "--max-increase": ("NAME=LIMIT", "an amount, or a share of the row's value such as 25%%"),
    "--max-decrease": ("NAME=LIMIT", "likewise"),
    "--effort": ("NAME[:LEVEL]=WEIGHT", "multiplies the cost of acting, or of reaching a level"),
    "--codes": ("NAME=CODE,...", "numbers that are not amounts, such as -7 for never"),
    "--formula": ("NAME=EXPRESSION", "it is worked out exactly, such as 'burden=debt / income'"),
}


def add_rule_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what plans may do; all but the last three repeat").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    for flag, (shape, explanation) in BY_FEATURE.items():
        add(flag, metavar=shape, help=explanation, **many)
    add("--fact", metavar="CONDITION", help="true of everyone, such as 'paid <= cards'", **many)
    add("--condition", metavar="CONDITION", help="the same, but a way out may lift it", **many)
    add("--together", nargs="+", metavar="NAME", help="only combinations in the table", **many)
    add("--horizon", type=int, metavar="MONTHS", help="the longest plan; default: 120")
    add("--month-cost", metavar="X", help="what a month adds to a plan's cost; default: 1/12")
    add("--cost", choices=list(COST_NAMES), help="what cheapest means; default: l1")


def with_rule_options(project: Project, options: argparse.Namespace) -> Project:
    """Checked here, so that a slip is reported before the fit and not after it."""
    project = _with_rules(_with_columns(project, options), options)
    groups = [
        ceils.Together(tuple(_feature_name(project, name) for name in names))
        for names in options.together
    ]
    for is_fact, given in ((True, [*groups, *options.fact]), (False, options.condition)):
        for stated in given:
            if stated in (*project.facts, *project.policies):
                project = rule_edits.mark(project, stated, is_fact=is_fact)
                continue
            project = rule_edits.add(project, stated, is_fact=is_fact)
            if broken := rule_edits.rows_breaking(project, stated):
                report(0, f"{stated!r} is broken by {broken:,} of {len(project.data):,} rows")
    if options.horizon is not None:
        project = replace(
            project, horizon=checked_horizon(check_whole("--horizon", options.horizon, 0))
        )
    if options.month_cost is not None:
        if (month_cost := _number("--month-cost", options.month_cost)) < 0:
            raise ceils.InputError(f"--month-cost can't be negative; got {options.month_cost}.")
        project = replace(project, month_cost=month_cost)
    return replace(project, cost=options.cost or project.cost)


def _with_columns(project: Project, options: argparse.Namespace) -> Project:
    for name, text in _by_feature(project, options, "--codes").items():
        codes = tuple(_number("--codes", code) for code in text.split(","))
        column = replace(project.columns.get(name, ceils.Column()), special=codes)
        project = replace(project, columns={**project.columns, name: column})
        rule_edits.feature_of(project, name)
    for text in options.formula:
        name, equals, expression = text.partition("=")
        if not equals:
            raise ceils.InputError(f"--formula must look like NAME=EXPRESSION; got {text!r}.")
        name = match(name, project.data, "--formula: the column", "the table's columns")
        project = column_edits.set_formula(project, name, ceils.Formula(expression.strip()))
    return project


def _with_rules(project: Project, options: argparse.Namespace) -> Project:
    modes, clocks, paces = (
        _by_feature(project, options, x) for x in ("--rule", "--clock", "--pace")
    )
    for name in clocks:
        if modes.setdefault(name, "clock") != "clock" or name in paces:
            raise ceils.InputError(f"{name!r} is a --clock, so it takes no other mode or pace.")
    fields: dict[str, dict[str, Any]] = {name: {} for name in modes}
    for flag, given in (("--clock", clocks), ("--pace", paces)):
        for name, text in given.items():
            fields.setdefault(name, {})["pace"] = _number(flag, text)
    for field in ("max_increase", "max_decrease"):
        for name, text in _by_feature(project, options, f"--{field.replace('_', '-')}").items():
            fields.setdefault(name, {})[field] = rule_edits.read_limit(text)
    for name, effort in _efforts(project, options.effort).items():
        fields.setdefault(name, {})["effort"] = effort
    for name, changes in fields.items():
        old = project.active_rules[name]
        rule = replace(with_mode(old, modes.get(name, old.mode)), **changes)  # type: ignore[arg-type]
        if rule.mode == "clock" and old.mode != "clock" and "pace" not in changes:
            raise ceils.InputError(f"Say how much {name!r} grows a month, with --clock NAME=PACE.")
        project = rule_edits.set_rule(project, rule_edits.feature_of(project, name), rule)
    return replace(project, confirmed=project.confirmed.union(modes))


def _efforts(project: Project, given: list[str]) -> dict[str, Any]:
    whole: dict[str, float] = {}
    by_level: dict[str, dict[Any, float]] = {}
    for key, text in pairs(given, "--effort", "debt=2 or job:manager=3").items():
        name, colon, level = (key, "", "") if key in project.features else key.partition(":")
        name, weight = _feature_name(project, name), _number("--effort", text)
        if colon:
            feature = rule_edits.feature_of(project, name)
            by_level.setdefault(name, {})[_level(feature, level)] = weight
        else:
            whole[name] = weight
    for name, weights in by_level.items():
        others = whole.get(name, project.active_rules[name].effort)
        if not isinstance(others, Mapping):
            others = dict.fromkeys(rule_edits.feature_of(project, name).levels, others)
        by_level[name] = {**others, **weights}
    return {**whole, **by_level}


def _level(feature: Feature, text: str) -> Any:
    if not feature.is_category:
        raise ceils.InputError(f"--effort names a level of {feature.name!r}, which is a number.")
    return match(text, feature.levels, "--effort: the level", f"those of {feature.name!r}")


def _by_feature(project: Project, options: argparse.Namespace, flag: str) -> dict[str, str]:
    shape = "age=increase_only" if flag == "--rule" else BY_FEATURE[flag][0]
    given = pairs(getattr(options, flag[2:].replace("-", "_")), flag, shape)
    names = match_all(given, project.features, f"{flag}: the feature", "the features")
    return {name: given[key] for key, name in names.items()}


def _feature_name(project: Project, name: str) -> str:
    return str(match(name, project.features, "The name", "the features"))


def _number(flag: str, text: str) -> float:
    """A fraction will do too, since a year's pace has no short decimal."""
    top, slash, bottom = text.partition("/")
    try:
        return check_number(flag, float(top) / float(bottom if slash else 1))
    except (ValueError, ZeroDivisionError):
        raise ceils.InputError(f"{flag} needs a number, such as 2 or 1/12; got {text!r}.") from None

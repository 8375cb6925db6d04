"""`ceils explain`: from a table and a graph, or a project file, to a plan a row."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

import ceils_core as ceils
from ceils_core.errors import listing
from ceils_core.graph.dag import align
from ceils_core.models.files.opening import MOST_BYTES, open_model
from ceils_core.project import column_edits, graph_edits
from ceils_core.project.api import read_project
from ceils_core.project.guess import id_column
from ceils_core.project.project import Project
from ceils_core.project.stored.archive import SUFFIX, to_archive
from ceils_core.project.stored.atomic import write_atomically
from ceils_core.project.table import Table
from ceils_core.project.upload import Upload
from ceils_core.recourse.fitting import unused_name
from ceils_core.recourse.rules import MODES, resolve_rule, with_mode
from ceils_core.table.columns import describe, sorted_levels
from ceils_core.table.names import match, match_all
from ceils_core.table.prepare import Preparation
from ceils_core.table.read import MAX_BYTES, Reading
from ceils_core.table.text import read_bytes
from ceils_core.table.write import to_csv, to_excel
from ceils_ui.console import report, write

# What only makes sense when a project is made, and not when one is opened.
SETUP = (
    *("graph", "target", "desired", "at_least", "at_most", "threshold", "seed"),
    *("model", "model_output", "input", "missing", "blanks"),
)


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help="a CSV, TSV, Excel or Parquet table, or a .ceils project",
    )
    add("--rule", action="append", default=[], metavar="NAME=MODE", help=", ".join(MODES))
    add("--new", type=Path, metavar="TABLE", help="explain these rows instead of those in DATA")
    add("--rows", default=":", metavar="A:B", help="rows A up to but not B, counted from 0")
    add(
        "--output",
        type=Path,
        metavar="FILE",
        help="CSV, or Excel if .xlsx; default: standard output",
    )
    add("--save", type=Path, metavar="PROJECT", help="also write a .ceils project file")

    group = parser.add_argument_group("with a table")
    add = group.add_argument
    add("--graph", type=Path, metavar="FILE", help="DAGitty, DOT, GML, Tetrad or edges")
    add("--target", metavar="COLUMN", help="the outcome; optional with --model")
    goal = group.add_mutually_exclusive_group().add_argument
    goal("--desired", metavar="LABEL", help="the wanted label")
    goal("--at-least", type=float, metavar="X", help="the goal for a number")
    goal("--at-most", type=float, metavar="X", help="the goal for a number")
    add("--threshold", type=float, metavar="T", help="for a label; default: 0.5")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--missing", action="append", metavar="VALUE", help="a value that means missing")
    add("--blanks", choices=("skip", "fill", "freeze"), help="default: skip")
    add("--model", type=Path, metavar="FILE", help="your own, as ONNX or skops")
    add("--model-output", metavar="NAME", help="the output that --at-least or --at-most bounds")
    add("--input", action="append", metavar="INPUT=COLUMN", help="where the names don't match")

    add = parser.add_argument_group("reading a table, where that can't be worked out").add_argument
    add("--sheet", metavar="NAME")
    add("--encoding", metavar="NAME")
    add("--separator", metavar="CHARACTER")
    add("--decimal", metavar="MARK", help="a point or a comma")
    add("--header", type=int, metavar="LINE", help="counted from 1, or 0 for none")


def run(options: argparse.Namespace) -> None:
    inputs = [options.data, options.graph, options.model, options.new]
    _check_output("--output", options.output, [*inputs, options.save])
    is_project = options.data.suffix.lower() == SUFFIX
    _check_output("--save", options.save, inputs[is_project:])
    project = _with_rules(_opened(options) if is_project else _made(options), options.rule)
    rows = project.data
    if options.new:
        table = column_edits.with_applicants(project, _table(options.new, options)).applicants
        assert table
        rows = project.prepare(table.frame, table.decimal)
    rows = _slice(rows, options.rows)

    fit = project.fit(progress=report)
    if fit.rows_left_out:
        report(1, f"Fitted without {fit.rows_left_out:,} rows that have blanks")
    if project.blanks == "fill":
        filled = project.prepared.blanks[list(project.features)].any(axis=1).sum()
        report(1, f"Filled the blanks in {filled:,} rows of the table")
    if options.save:
        write_atomically(options.save, to_archive(project.with_training(fit.trained)))
    plans = project.explain(fit, rows, progress=report).to_frame().rename_axis("row")
    if (ids := project.label_column) in rows:
        plans.insert(0, ids, rows[ids], allow_duplicates=True)
    excel = options.output and options.output.suffix.lower() == ".xlsx"
    write(to_excel(plans) if excel else to_csv(plans).encode(), options.output)


def _opened(options: argparse.Namespace) -> Project:
    if given := [name for name in SETUP if getattr(options, name) is not None]:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
        raise ceils.InputError(f"A project has its own settings, so it takes no {flags}.")
    return read_project(options.data)


def _made(options: argparse.Namespace) -> Project:
    if not options.graph or not (options.target or options.model):
        raise ceils.InputError("A table needs --graph, and --target or --model.")
    table, desired = _table(options.data, options), _desired(options)
    missing = dict.fromkeys(options.missing or ())
    preparation = Preparation(recodes=dict.fromkeys(table.frame, missing) if missing else {})
    data = table.prepared(preparation).frame
    target = unused_name(data)
    if options.target:
        target = match(options.target, data.columns, "The outcome", "the table's columns")
    graph = align(ceils.read_graph(options.graph), data.columns, target)
    project = Project(
        name=options.data.name,
        table=table,
        target=target,
        desired=desired,
        features=(),
        label_column=id_column(data),
        threshold=0.5 if options.threshold is None else options.threshold,
        seed=options.seed or 0,
        preparation=preparation,
        blanks=options.blanks or "skip",
    )
    if options.model:
        project = replace(project, model=_upload(options, project))
    elif options.model_output or options.input:
        raise ceils.InputError("--model-output and --input need --model.")
    if options.target and options.desired:
        labels, among = sorted_levels(data[target]), f"the labels of {target!r}"
        project = replace(project, desired=match(desired, labels, "The desired label", among))
    return graph_edits.adopt_graph(project, graph)


def _table(path: Path, options: argparse.Namespace) -> Table:
    asked = Reading(*(getattr(options, name) for name in Reading.__dataclass_fields__))
    table = Table.read(read_bytes(path, MAX_BYTES), path.name, asked)
    for note in table.origin.notes if table.origin else ():
        report(0, f"{path.name}: {note}")
    return table


def _desired(options: argparse.Namespace) -> object:
    if options.desired is None and options.threshold is not None:
        raise ceils.InputError("--threshold goes with --desired.")
    if options.desired is not None and options.model_output:
        raise ceils.InputError("--model-output goes with --at-least or --at-most.")
    if options.at_least is not None:
        return ceils.AtLeast(options.at_least)
    if options.at_most is not None:
        return ceils.AtMost(options.at_most)
    if options.desired is None:
        raise ceils.InputError("A table needs one of --desired, --at-least and --at-most.")
    return options.desired


def _upload(options: argparse.Namespace, project: Project) -> Upload:
    file = open_model(read_bytes(options.model, MOST_BYTES), options.model.name)
    for note in file.notes:
        report(0, note)
    upload = Upload.matched(file, [name for name in project.data if name != project.target], {})
    columns = dict(upload.columns)
    for name, column in _pairs(options.input or [], "--input", "INPUT=COLUMN").items():
        name = match(name, file.inputs, "The input", "the model's inputs")
        columns[name] = match(column, project.data, "The column", "the table's columns")
    upload = replace(upload, columns=columns)
    if upload.unmatched:
        raise ceils.InputError(
            f"No column is named like the model's input {listing(upload.unmatched)}. "
            "Match each with --input INPUT=COLUMN."
        )
    yes = ceils.AtLeast(project.threshold) if options.desired else project.desired
    return replace(upload.with_output(_output(options, upload)), yes=yes)


def _output(options: argparse.Namespace, upload: Upload) -> str:
    outputs = upload.file.outputs
    by_label = {output.label: output.name for output in outputs if output.label is not None}
    if options.model_output:
        return str(options.model_output)
    if options.desired and not by_label:
        raise ceils.InputError("The model gives a number, so it needs --at-least or --at-most.")
    if options.desired:
        return by_label[
            match(options.desired, by_label, "The desired label", "the model's classes")
        ]
    if len(outputs) > 1:
        names = listing(output.name for output in outputs)
        raise ceils.InputError(f"Choose one of the model's outputs with --model-output: {names}.")
    return outputs[0].name


def _pairs(given: list[str], flag: str, shape: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in given:
        name, equals, value = text.rpartition("=")
        if not equals:
            raise ceils.InputError(f"{flag} must look like {shape}; got {text!r}.")
        if pairs.setdefault(name, value) != value:
            raise ceils.InputError(f"{flag} gives {name!r} both {pairs[name]} and {value}.")
    return pairs


def _with_rules(project: Project, given: list[str]) -> Project:
    """Checked here, so that a slip is reported before the fit and not after it."""
    modes = _pairs(given, "--rule", "age=increase_only")
    for key, name in match_all(
        modes, project.features, "The rule's feature", "the features"
    ).items():
        rule = with_mode(project.active_rules[name], modes[key])  # type: ignore[arg-type]
        resolve_rule(rule, describe(project.data[name], project.columns.get(name)))
        project = replace(project.with_rule(name, rule), confirmed=project.confirmed | {name})
    return project


def _slice(data: pd.DataFrame, span: str) -> pd.DataFrame:
    if not (ends := re.fullmatch(r"([0-9]*):([0-9]*)", span)):
        raise ceils.InputError(f"--rows must look like 0:100; got {span!r}.")
    rows = data.iloc[slice(*(int(end) if end else None for end in ends.groups()))]
    if rows.empty:
        raise ceils.InputError(f"--rows {span} selects none of the table's {len(data):,} rows.")
    return rows


def _check_output(flag: str, output: Path | None, others: list[Path | None]) -> None:
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise ceils.InputError(f"{flag} must name a file in an existing folder; got {output}.")
    if output.resolve() in [path.resolve() for path in others if path]:
        raise ceils.InputError(f"{flag} would overwrite {output}, which is in use as an input.")

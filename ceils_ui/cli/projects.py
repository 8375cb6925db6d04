"""The project that the options of `ceils explain` describe."""

import argparse
import warnings
from dataclasses import replace
from pathlib import Path

import ceils_core as ceils
from ceils_core.errors import listing
from ceils_core.graph.dag import align
from ceils_core.models.adapters.read import MAX_MODEL_BYTES, open_model
from ceils_core.models.fitting import unused_name
from ceils_core.project.api import read_project
from ceils_core.project.edits import graph_edits
from ceils_core.project.guess import id_column
from ceils_core.project.project import Project
from ceils_core.project.table import Table
from ceils_core.project.uploaded_model import Upload
from ceils_core.table.columns import sorted_levels
from ceils_core.table.io.limits import MAX_BYTES
from ceils_core.table.io.read import Reading
from ceils_core.table.io.text import read_bytes
from ceils_core.table.names import match
from ceils_core.table.prepare import Preparation
from ceils_ui.cli.console import report

# What only makes sense when a project is made, and not when one is opened.
SETUP = (
    *("graph", "target", "desired", "at_least", "at_most", "threshold", "seed"),
    *("model", "model_output", "input", "missing", "blanks"),
)


def open_project(options: argparse.Namespace) -> Project:
    if given := [name for name in SETUP if getattr(options, name) is not None]:
        flags = ", ".join(f"--{name.replace('_', '-')}" for name in given)
        raise ceils.InputError(f"A project has its own settings, so it takes no {flags}.")
    return read_project(options.data)


def make_project(options: argparse.Namespace) -> Project:
    if not options.graph or not (options.target or options.model):
        raise ceils.InputError("A table needs --graph, and --target or --model.")
    table, desired = read_file(options.data, options), _desired(options)
    missing = dict.fromkeys(options.missing or ())
    preparation = Preparation(recodes=dict.fromkeys(table.frame, missing) if missing else {})
    data = table.prepared(preparation).frame
    target = unused_name(data)
    if options.target:
        target = match(options.target, data.columns, "The outcome", "the table's columns")
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as cautions:
        graph = align(ceils.read_graph(options.graph), data.columns, target)
    for caution in cautions or ():
        report(0, str(caution.message))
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


def read_file(path: Path, options: argparse.Namespace) -> Table:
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
    file = open_model(read_bytes(options.model, MAX_MODEL_BYTES), options.model.name)
    for note in file.notes:
        report(0, note)
    upload = Upload.matched(file, [name for name in project.data if name != project.target], {})
    columns = dict(upload.columns)
    for name, column in pairs(options.input or [], "--input", "INPUT=COLUMN").items():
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


def pairs(given: list[str], flag: str, shape: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in given:
        name, equals, value = text.rpartition("=")
        if not equals:
            raise ceils.InputError(f"{flag} must look like {shape}; got {text!r}.")
        if found.setdefault(name, value) != value:
            raise ceils.InputError(f"{flag} gives {name!r} both {found[name]} and {value}.")
    return found

"""The `ceils` command."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import networkx as nx
import pandas as pd

import ceils_core as ceils
from ceils_core.errors import check_whole
from ceils_core.graph.dag import align
from ceils_core.project.guess import id_column
from ceils_core.project.paper.checkpoint import Checkpoint
from ceils_core.project.paper.experiments import EXPERIMENTS
from ceils_core.recourse.engines.proto import alibi_fault
from ceils_core.recourse.rules import MODES, resolve_rules
from ceils_core.table.columns import describe
from ceils_core.table.names import match
from ceils_core.table.write import to_csv
from ceils_ui.paths import SITE
from ceils_ui.reproduce import table_lines

PROTO_ROWS = 30


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ceils.InputError(f"{message[0].upper()}{message[1:]}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        options = _parser().parse_args(arguments)
        options.run(options)
    except ceils.InputError as error:
        print("ceils:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def _parser() -> Parser:
    parser = Parser(prog="ceils", description="A model said no. What can this person do about it?")
    commands = parser.add_subparsers(required=True, metavar="{app,explain,reproduce}")

    app = commands.add_parser("app", help="open the dashboard", allow_abbrev=False)
    app.set_defaults(run=_app)
    app.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next free one")

    explain = commands.add_parser("explain", help="print a plan a row, as CSV", allow_abbrev=False)
    explain.set_defaults(run=_explain)
    add = explain.add_argument
    add("data", type=Path, metavar="DATA", help="a CSV or TSV table")
    add(
        "--graph",
        type=Path,
        required=True,
        metavar="FILE",
        help="DAGitty, DOT, GML, Tetrad or edges",
    )
    add("--target", required=True, metavar="COLUMN", help="the outcome")
    goal = explain.add_mutually_exclusive_group(required=True).add_argument
    goal("--desired", metavar="LABEL", help="the outcome's wanted label")
    goal("--at-least", type=float, metavar="X", help="the goal for a numeric outcome")
    goal("--at-most", type=float, metavar="X", help="the goal for a numeric outcome")
    add("--rule", action="append", default=[], metavar="NAME=MODE", help=", ".join(MODES))
    add("--threshold", type=float, default=0.5, metavar="T", help="for a label; default: 0.5")
    add("--seed", type=int, default=0, metavar="N", help="default: 0")
    add("--rows", default=":", metavar="A:B", help="rows A up to but not B, counted from 0")
    add("--output", type=Path, metavar="FILE", help="default: standard output")

    reproduce = commands.add_parser(
        "reproduce", help="repeat the paper's table 1", allow_abbrev=False
    )
    reproduce.set_defaults(run=_reproduce)
    add = reproduce.add_argument
    add("--quick", action="store_true", help="leave out proto, which takes seconds a row")
    add("--rows", type=int, metavar="N", help=f"default: {PROTO_ROWS}; if quick, as in the paper")
    add("--only", action="append", choices=EXPERIMENTS, metavar="NAME", help=", ".join(EXPERIMENTS))
    add(
        "--checkpoint",
        type=Path,
        default="ceils-reproduce.jsonl",
        metavar="FILE",
        help="keeps finished rows, so that a run can resume; default: %(default)s",
    )
    return parser


def _app(options: argparse.Namespace) -> None:
    if options.port is not None and not 0 < options.port < 2**16:
        raise ceils.InputError(f"--port must be from 1 to 65535; got {options.port}.")
    from streamlit.web import cli

    port = [] if options.port is None else ["--server.port", str(options.port)]
    cli.main(["run", str(SITE / "app.py"), *port], prog_name="ceils app")


def _explain(options: argparse.Namespace) -> None:
    data = ceils.read_table(options.data)
    target = match(options.target, data.columns, "The outcome", "the table's columns")
    graph = align(ceils.read_graph(options.graph), data.columns, target)
    rows, rules = _rows(data, options.rows), _rules(options.rule, data, graph, target)
    _check_output(options.output, [options.data, options.graph])
    desired = options.desired
    if options.at_least is not None:
        desired = ceils.AtLeast(options.at_least)
    elif options.at_most is not None:
        desired = ceils.AtMost(options.at_most)

    explainer = ceils.fit(
        data,
        graph,
        target=target,
        desired=desired,
        threshold=options.threshold,
        seed=options.seed,
        progress=_report,
    )
    if explainer.rows_left_out:
        _report(1, f"Fitted without {explainer.rows_left_out:,} rows that have blanks")
    table = explainer.explain(rows, rules, progress=_report).to_frame().rename_axis("row")
    if (ids := id_column(data)) and ids not in graph:
        table.insert(0, ids, rows[ids], allow_duplicates=True)
    _write(to_csv(table).encode(), options.output)


def _reproduce(options: argparse.Namespace) -> None:
    count = None if options.rows is None else check_whole("--rows", options.rows, 1)
    checkpoint = None
    if not options.quick:
        if fault := alibi_fault():
            raise ceils.InputError(f"{fault} With --quick, it is left out.")
        count, checkpoint = count or PROTO_ROWS, Checkpoint(options.checkpoint)
        _report(0, f"Finished rows are kept in {options.checkpoint}. Run this again to resume.")
    names = dict.fromkeys(options.only or EXPERIMENTS)
    table = "\n".join(table_lines(names, count, checkpoint, _report))
    _write(f"{table}\n".encode(), None)


def _rows(data: pd.DataFrame, span: str) -> pd.DataFrame:
    if not (ends := re.fullmatch(r"([0-9]*):([0-9]*)", span)):
        raise ceils.InputError(f"--rows must look like 0:100; got {span!r}.")
    rows = data.iloc[slice(*(int(end) if end else None for end in ends.groups()))]
    if rows.empty:
        raise ceils.InputError(f"--rows {span} selects none of the table's {len(data):,} rows.")
    return rows


def _rules(given: list[str], data: pd.DataFrame, graph: nx.DiGraph, target: str) -> dict[str, str]:
    """Checked here, so that a slip is reported before the fit and not after it."""
    rules: dict[str, str] = {}
    for rule in given:
        name, equals, mode = rule.rpartition("=")
        if not equals:
            raise ceils.InputError(f"--rule must look like age=increase_only; got {rule!r}.")
        if rules.setdefault(name, mode) != mode:
            raise ceils.InputError(f"--rule gives {name!r} two modes: {rules[name]} and {mode}.")
    resolve_rules(rules, [describe(data[name]) for name in graph if name != target], graph)
    return rules


def _check_output(output: Path | None, inputs: list[Path]) -> None:
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise ceils.InputError(f"--output must name a file in an existing folder; got {output}.")
    if output.exists() and any(output.samefile(path) for path in inputs):
        raise ceils.InputError(f"--output would overwrite {output}, which is an input.")


def _write(content: bytes, output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.write(content)
        return
    try:
        output.write_bytes(content)
    except OSError as error:
        raise ceils.InputError(f"Can't write {output}: {error.strerror}.") from error


def _report(_share: float, doing: str) -> None:
    print(doing, file=sys.stderr)

"""The Export menu of one row's plan or what-if."""

from functools import partial

import pandas as pd

from ceils_core.present.plan import Plan
from ceils_core.present.reports.row import row_report
from ceils_core.project.presentation import provenance_of
from ceils_ui.explain.advice import Advice
from ceils_ui.shell import exports
from ceils_ui.shell.row_picker import TYPED, row_name
from ceils_ui.shell.state import Fitted


def export_plan(
    fitted: Fitted, row: pd.DataFrame, advice: Advice, what_if: Plan | None, with_baseline: bool
) -> None:
    project, name = fitted.project, row.index[0]
    if name == TYPED:
        code = [f"rows = pd.DataFrame({exports.literal(row.to_dict('list'))})"]
    else:
        code = [f"rows = {exports.source_rows(fitted)}.iloc[[{fitted.rows.index.get_loc(name)}]]"]
    table = advice.result.to_frame().set_axis(project.row_labels(row))
    if what_if:
        actions = {name: [action] for name, action in what_if.actions.items()}
        code += [
            f"actions = pd.DataFrame({exports.literal(actions)}, index=rows.index)",
            "after = rows.copy()",
            "after[explainer.features] = explainer.simulate(rows, actions, rules)",
            "print(after, explainer.score(after))",
        ]
        # As in every other export, a clock's shift stands among the actions.
        moves = [
            (x.knock_on, None) if x.is_clock else (x.action, x.knock_on) for x in what_if.changes
        ]
        table = pd.DataFrame(
            [(x.before, *move, x.after) for x, move in zip(what_if.changes, moves, strict=True)],
            pd.Index([x.feature.name for x in what_if.changes], name="feature"),
            ["factual", "action", "knock_on", "counterfactual"],
        )
    else:
        if advice.holds:
            code += _search("result", "explain", exports.options(project, holds=advice.holds))
        elif (line := advice.ways[advice.line].line) is None:
            code += _search("result", "explain", exports.options(project, engine="exact"))
        else:
            code += _search("result", "alternatives", exports.options(project), line)
            if advice.verdict:
                code += _search("proof", "explain", exports.options(project, engine="exact"))
        if with_baseline:
            code += _search("baseline", "explain", exports.options(project, space="feature"))
    report = partial(_report, fitted, row, advice, what_if)
    exports.export_menu(project, "plan", lambda: table, len(table), code, report)


def _search(variable: str, method: str, options: str, line: int = 0) -> list[str]:
    return [
        f"{variable} = explainer.{method}(rows, rules, {options})",
        f"print({variable}.to_frame().iloc[{line}])",
    ]


def _report(fitted: Fitted, row: pd.DataFrame, advice: Advice, what_if: Plan | None) -> bytes:
    context, result = fitted.context, advice.result
    plans, note = {}, result.reason.iloc[0]
    if what_if:
        plans, note = {"A what-if": what_if}, "These actions were chosen by hand, not searched for."
    elif result.status.iloc[0] == "found":
        plans = {"The plan": Plan.of_result(context, row, result)}
        note = " ".join(filter(None, [advice.note, advice.verdict, note]))
    elif not advice.is_proved:
        note = f"{note} {advice.verdict}".strip()
    return row_report(
        context, provenance_of(fitted.project), row, plans, row_name(fitted, row), note
    )

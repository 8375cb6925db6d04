"""The Export menu of one row's plan or what-if."""

from functools import partial

import pandas as pd

from ceils_core import Result
from ceils_ui import exports
from ceils_ui.plan import Plan
from ceils_ui.report.person import row_report
from ceils_ui.row_picker import TYPED, row_name
from ceils_ui.state import Fitted


def export_plan(
    fitted: Fitted, row: pd.DataFrame, result: Result, what_if: Plan | None, with_baseline: bool
) -> None:
    project, name = fitted.project, row.index[0]
    if name == TYPED:
        code = [f"rows = pd.DataFrame({exports.literal(row.to_dict('list'))})"]
    else:
        code = [f"rows = {exports.source_rows(fitted)}.iloc[[{fitted.rows.index.get_loc(name)}]]"]
    table = result.to_frame().set_axis(project.row_labels(row))
    if what_if:
        actions = {x.feature.name: [x.action] for x in what_if.moving if x.action is not None}
        code += [
            f"actions = pd.DataFrame({exports.literal(actions)}, index=rows.index)",
            "after = rows.assign(**explainer.simulate(rows, actions, rules))",
            "print(after, explainer.score(after))",
        ]
        table = pd.DataFrame(
            [(x.before, x.action, x.knock_on, x.after) for x in what_if.changes],
            pd.Index([x.feature.name for x in what_if.changes], name="feature"),
            ["factual", "action", "knock_on", "counterfactual"],
        )
    else:
        for variable, space in [("result", {}), ("baseline", {"space": "feature"})][
            : 1 + with_baseline
        ]:
            options = exports.options(project, **space)
            code += [f"{variable} = explainer.explain(rows, rules, {options})"]
            code += [f"print({variable}.to_frame().T)"]
    report = partial(_report, fitted, row, result, what_if)
    exports.export_menu(project, "plan", lambda: table, len(table), code, report)


def _report(fitted: Fitted, row: pd.DataFrame, result: Result, what_if: Plan | None) -> bytes:
    project, fit = fitted.project, fitted.fit
    plans, note = {}, result.reason.iloc[0]
    if what_if:
        plans, note = {"A what-if": what_if}, "These actions were chosen by hand, not searched for."
    elif result.status.iloc[0] == "found":
        plans = {"The plan": Plan.of_result(fit, row, result)}
        note = f"Its cost is {result.cost.iloc[0]:,.3g}. {note}"
    return row_report(project, fit, row, plans, row_name(fitted, row), note)

"""The report on one row: the analyst's, and the copy that the person can save."""

from collections.abc import Mapping

import pandas as pd

from ceils_core.models.fit import Fit
from ceils_core.present.cards import decision_card, message_card, plan_card
from ceils_core.present.plan import Plan
from ceils_core.project.presentation import context_of
from ceils_core.project.project import Project
from ceils_core.sharing.difficulty import Ease
from ceils_ui.report.charts import change_bars, score_marks
from ceils_ui.report.document import render


def row_report(
    project: Project, fit: Fit, row: pd.DataFrame, plans: Mapping[str, Plan], who: str, note: str
) -> bytes:
    """`plans` are by title. `note` tells their cost, or why there are none."""
    return _report(project, fit, row, plans, None, f"The decision on {who}", note)


def own_report(
    project: Project,
    fit: Fit,
    row: pd.DataFrame,
    plans: Mapping[str, Plan],
    eases: Mapping[str, Ease],
    message: str = "",
    holds: float | None = None,
) -> bytes:
    sure = " that is sure enough" * bool(holds)
    note = "" if plans else f"No plan{sure} was found within the rules below."
    return _report(project, fit, row, plans, eases, "Your decision", note, message)


def _report(
    project: Project,
    fit: Fit,
    row: pd.DataFrame,
    plans: Mapping[str, Plan],
    eases: Mapping[str, Ease] | None,
    title: str,
    note: str,
    message: str = "",
) -> bytes:
    shown = [
        {
            "card": plan_card(context_of(project, fit), plan, name),
            "plan": plan,
            "bars": change_bars(plan),
            "marks": score_marks(plan, fit.goal),
        }
        for name, plan in plans.items()
    ]
    decision = message_card(message) + decision_card(context_of(project, fit), row, folded=False)
    content = {"title": title, "decision": decision, "plans": shown, "goal": fit.goal, "note": note}
    return render("person", project, fit, eases, **content)

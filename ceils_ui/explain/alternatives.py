"""Which of a row's plans is on screen: one of its alternatives, or one that is asked to hold."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from ceils_core import Result
from ceils_core.present import wording
from ceils_core.present.plan import Plan
from ceils_core.present.sentences import step_title
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

HOLDS = "holds"
LONGEST_LABEL = 70  # In characters. Any more would push the months and the cost out of sight.


@dataclass(frozen=True, eq=False)
class Advice:
    """`result` has the one plan shown. It is `options`' at this `line`, unless it `holds`."""

    key: str
    options: Result
    result: Result
    cost_name: str
    line: int = 0
    holds: float | None = None

    @property
    def note(self) -> str:
        cost, cheapest = self.result.cost.iloc[0], self.options.cost.iloc[0]
        if self.holds and cost <= cheapest:
            return f"The cheapest plan found already holds in {self.holds:.0%} of worlds."
        if self.holds:
            what = f"The cheapest plan found that holds in {self.holds:.0%} of worlds"
        elif self.line:
            what = f"Plan {self.line + 1} of {len(self.options.cost)}"
        else:
            alone = " No other way was found." * (len(self.options.cost) == 1)
            return f"The cheapest plan found, at a cost of {cost:,.3g} ({self.cost_name}).{alone}"
        return f"{what}, at a cost of {cost:,.3g} against {cheapest:,.3g} for the cheapest."


def advise(fitted: Fitted, row: pd.DataFrame, key: str) -> Advice:
    project, explainer = fitted.project, fitted.explainer
    cost_name = wording.COST_NAMES[project.cost].lower()
    with st.spinner("Searching…"):
        options = state.remember("plan", key, lambda: explainer.alternatives(row))
        if (holds := st.session_state.get(HOLDS)) and options.status.iloc[0] == "found":
            safer = state.remember(
                "safer plan", (key, holds), lambda: explainer.explain(row, holds=holds)
            )
            if safer.status.iloc[0] == "found":
                return Advice(key, options, safer, cost_name, holds=holds)
    line = st.session_state.get(f"way {key}") or 0
    tables = {
        name: cells.iloc[[line]].set_axis(row.index)
        for name, cells in vars(options).items()
        if isinstance(cells, pd.Series | pd.DataFrame)
    }
    return Advice(key, options, replace(options, **tables), cost_name, line)


def show_alternatives(fitted: Fitted, row: pd.DataFrame, advice: Advice) -> None:
    options, key = advice.options, f"way {advice.key}"
    if len(options.status) < 2:
        return
    context, lines = fitted.context, range(len(options.status))
    plans = state.remember(
        "ways", advice.key, lambda: [Plan.of_result(context, row, options, n) for n in lines]
    )

    def label(line: int) -> str:
        plan, cost = plans[line], escape_markdown(f"{options.cost.iloc[line]:,.3g}")
        names = [*map(step_title, plan.steps), *["wait"] * plan.waits]
        shown = len(names)
        while shown > 1 and len(" + ".join(names[:shown])) > LONGEST_LABEL:
            shown -= 1
        names = names[:shown] + [f"{len(names) - shown} more"] * (shown < len(names))
        span = f"· {wording.count(plan.months, 'month')} " * bool(plan.months)
        return f"**{line + 1}.** {escape_markdown(' + '.join(names))} :gray[{span}· cost {cost}]"

    st.session_state[key] = None if advice.holds else advice.line
    st.pills(
        "Ways to a yes",
        lines,
        format_func=label,
        key=key,
        on_change=st.session_state.update,
        args=({HOLDS: None},),
        help="Each plan is the cheapest that does without a main action of every plan before it.",
        wrap=True,
    )

"""Which of a row's plans is on screen, and what is known of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from ceils_core import Result
from ceils_core.analysis.usage import is_change
from ceils_core.present import wording
from ceils_core.present.proofs import no_cheaper_than, standing
from ceils_ui.explain.proving import proofs
from ceils_ui.shell import state
from ceils_ui.shell.state import Fitted

HOLDS = "holds"


@dataclass(frozen=True, eq=False)
class Way:
    """One plan, from this `line` of the row's alternatives, or from the solver if that is None."""

    result: Result
    line: int | None

    @property
    def cost(self) -> float:
        return float(self.result.cost.iloc[0])


@dataclass(frozen=True, eq=False)
class Advice:
    """`result` has the one plan shown. It is that of the way at this `line`, unless it `holds`.

    `searched` is the search's own best answer, and `proof` the solver's, once it has been asked.
    """

    key: str
    ways: list[Way]
    result: Result
    cost_name: str
    searched: Result
    proof: Result | None
    line: int = 0
    holds: float | None = None

    @property
    def is_proved(self) -> bool:
        return bool(self.ways[0].result.exhaustive.iloc[0])

    @property
    def note(self) -> str:
        cost, cheapest = self.result.cost.iloc[0], self.ways[0].cost
        best = "The cheapest possible plan" if self.is_proved else "The cheapest plan found"
        if self.holds and cost <= cheapest:
            return f"{best} already holds in {self.holds:.0%} of worlds."
        if self.holds:
            what = f"The cheapest plan found that holds in {self.holds:.0%} of worlds"
        elif self.line:
            what = f"Plan {self.line + 1} of {len(self.ways)}"
        else:
            alone = " No other way was found." * (len(self.ways) == 1)
            return f"{best}, at a cost of {cost:,.3g} ({self.cost_name}).{alone}"
        return f"{what}, at a cost of {cost:,.3g} against {cheapest:,.3g} for the cheapest."

    @property
    def verdict(self) -> str:
        """What the solver said of the plan shown, or of there being none."""
        if self.proof is None or self.line or self.holds:
            return ""
        cost, bound = self.ways[0].cost, self.result.lower_bound.iloc[0]
        if pd.isna(cost) and self.is_proved:
            return "Proved: no plan exists."
        if pd.isna(cost):
            return f"It is still undecided. {no_cheaper_than(bound)}".strip()
        known = standing(cost, bound) or "How much cheaper a plan could be is not known."
        if self.is_proved:
            known = "Proved: this plan is the cheapest possible, to within 0.1%."
        if pd.isna(before := self.searched.cost.iloc[0]):
            return f"{known} The solver found it, where the search had found none."
        if cost < before:
            saving = wording.share(max(1 - cost / before, 0.001))
            return f"{known} The solver found it, and it costs {saving} less than the search's."
        return known


def advise(
    fitted: Fitted, row: pd.DataFrame, key: str, preview: Callable[[Result], None]
) -> Advice:
    """`key` stands for the row and for all that its plans depend on."""
    explainer, cost_name = fitted.explainer, wording.COST_NAMES[fitted.project.cost].lower()
    # A safer plan or a solver's would soon take the place of the search's best.
    early = None if st.session_state.get(HOLDS) or key in proofs(fitted) else preview
    with st.spinner("Searching…"):
        options = state.remember("plan", key, lambda: explainer.alternatives(row, preview=early))
        ways = state.remember("plan by line", key, lambda: _ways(options, row))
        searched, shown = ways[0].result, key
        if proof := proofs(fitted).get(key):
            ways, shown = _with_proof(ways, proof, fitted.context.clocks), f"{key} proved"
        line = st.session_state.get(f"way {shown}") or 0
        advice = Advice(shown, ways, ways[line].result, cost_name, searched, proof, line)
        if (holds := st.session_state.get(HOLDS)) and advice.result.status.iloc[0] == "found":
            safer = state.remember(
                "safer plan", (key, holds), lambda: explainer.explain(row, holds=holds)
            )
            if safer.status.iloc[0] == "found":
                return replace(advice, result=safer, line=0, holds=holds)
    return advice


def _ways(options: Result, row: pd.DataFrame) -> list[Way]:
    tables = {
        name: x for name, x in vars(options).items() if isinstance(x, pd.Series | pd.DataFrame)
    }

    def way(line: int) -> Way:
        own = {name: cells.iloc[[line]].set_axis(row.index) for name, cells in tables.items()}
        return Way(replace(options, **own), line)

    return [way(line) for line in range(len(options.status))]


def _with_proof(ways: list[Way], proof: Result, clocks: list[str]) -> list[Way]:
    """The solver's plan leads, unless the search for alternatives came upon a cheaper one."""
    solved, best = Way(proof, None), ways[0]
    if best.result.status.iloc[0] != "found":
        return [solved]
    if not solved.cost <= best.cost:
        # A bound above a real plan's cost would be a wrong proof, and must not be passed on.
        is_sound = proof.lower_bound <= best.cost
        bounded = replace(
            best.result,
            exhaustive=proof.exhaustive & is_sound,
            lower_bound=proof.lower_bound.where(is_sound, 0.0),
            _has_bounds=True,
        )
        return [Way(bounded, 0), *ways[1:]]

    def acts(way: Way) -> set[str]:
        moved = is_change(way.result.action).iloc[0]
        return set(moved.index[moved]) - set(clocks) or set(clocks)

    return [solved, *(way for way in ways if not acts(solved) <= acts(way))]

"""Evidence that an uploaded model is wired rightly: its scores, and how they fit the outcome."""

import numpy as np
import pandas as pd
import streamlit as st

from ceils_core.analysis.diagnostics import agreement
from ceils_core.analysis.score_check import ScoreCheck, check_scores
from ceils_core.present import caveats, wording
from ceils_core.table.columns import is_numeric
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted

SHOWN = 5


def show_agreement(fitted: Fitted) -> None:
    project = fitted.project
    if not project.has_outcome:
        st.caption("Choose an outcome on the Data page to see how well the model agrees with it.")
        return
    outcome = project.data[project.target]
    counts, auc = state.remember(
        "agreement",
        project.fit_key,
        lambda: agreement(
            fitted.fit.goal, fitted.scores, fitted.approved, outcome, project.desired
        ),
    )
    if not counts.sum():
        return
    aim = escape_markdown(wording.aim(project.target, project.desired))
    boxes = st.columns([1, 1, 1, 2])
    boxes[0].metric(
        "Agreement",
        f"{counts.trace() / counts.sum():.1%}",
        help=f"How often its yes goes with {aim}, and its no with anything else.",
        border=True,
    )
    majority = f"{counts.sum(axis=0).max() / counts.sum():.1%}"
    boxes[1].metric("Majority baseline", majority, help="Always the commoner answer.", border=True)
    if auc is not None:
        boxes[2].metric("AUC", f"{auc:.2f}", help="0.5 is chance, and 1 is perfect.", border=True)
    table = pd.DataFrame(counts, ["Model says yes", "Model says no"], ["Wanted outcome", "Other"])
    boxes[3].table(table.map("{:,}".format), border="horizontal")
    for warning in caveats.caveats(fitted.fit, following=()):
        st.warning(escape_markdown(warning), icon=":material/warning:")


def show_scores(fitted: Fitted) -> None:
    project, rows = fitted.project, fitted.rows
    used = {project.target, project.label_column, *project.model.columns.values()}
    words_box, table_box = st.container(border=True).columns([3, 2], gap="large")
    words_box.markdown(
        "**Is it the same model?**  \nCheck that your own system gives these rows the same scores."
    )
    spare = [name for name in rows if name not in used and is_numeric(rows[name])]
    column = words_box.selectbox(
        "Or compare every row with a column of its scores",
        spare,
        index=None,
        key="their scores",
        placeholder="Choose a column" if spare else "Add one to your table, and upload that again",
        disabled=not spare,
        persist_state="session",
    )
    shown, scores = np.flatnonzero(~np.isnan(fitted.scores)), {"Score here": fitted.scores}
    if column:
        theirs = rows[column].to_numpy(dtype=float, na_value=np.nan)
        check = check_scores(fitted.scores, theirs, is_probability=fitted.fit.goal.is_label)
        with words_box:
            _verdict(check, column, is_feature=column in project.features)
        shown, scores["Your score"] = (
            check.differing if len(check.differing) else shown,
            check.theirs,
        )
    shown = shown[:SHOWN]
    names = project.row_labels(rows.iloc[shown])
    table = {escape_markdown(str(names.name).title()): map(wording.label, names)} | {
        title: ("blank" if np.isnan(x) else f"{x:z,.6f}" for x in values[shown])
        for title, values in scores.items()
    }
    cells = pd.DataFrame({title: list(texts) for title, texts in table.items()})
    table_box.table(cells.map(escape_markdown), border="horizontal", hide_index=True)


def _verdict(check: ScoreCheck, column: str, *, is_feature: bool) -> None:
    name, count = escape_markdown(column), wording.count(check.rows, "row")
    if not check.rows:
        st.info(f"No row has both a score and a value of {name}.")
    elif len(check.differing):
        st.error(
            f"{len(check.differing):,} of {count} differ, by up to {check.largest_gap:.3g}. The "
            "table shows the worst. Check the output and the inputs, and that the columns have "
            "the units and labels that the model was trained on.",
            icon=":material/difference:",
        )
    else:
        reading = f", with {name} read {check.reading}" * bool(check.reading)
        st.success(f"All {count} match{reading}.", icon=":material/check:")
    if is_feature:
        st.caption(f"{name} is a feature too. Take it out of the features on the Data page.")

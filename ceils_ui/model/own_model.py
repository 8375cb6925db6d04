"""Bringing a model file: wiring it to the table, and seeing how it agrees with the outcome."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from ceils_core import AtLeast, AtMost, InputError
from ceils_core.analysis.diagnostics import agreement
from ceils_core.models.adapters.read import open_model
from ceils_core.present import wording
from ceils_core.project.edits import model_edits
from ceils_core.project.project import Project
from ceils_core.project.uploaded_model import Upload
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.state import Fitted
from ceils_ui.shell.widgets import bound, optional_number, show_refusal

WAYS = {"high": AtLeast, "low": AtMost}
MOST_LISTED = 120


def model_uploader(label: str) -> None:
    """Any type of file is let in, so that a pickle can be answered with how to convert it."""
    key = f"model file {st.session_state.get('models taken', 0)}"
    if not (upload := st.file_uploader(label, key=key)):
        return
    try:
        with st.spinner("Opening the model…"):
            file = open_model(upload.getvalue(), upload.name)
    except InputError as error:
        sentence, _, code = str(error).partition("\n")
        st.error(escape_markdown(sentence), icon=":material/error:")
        if code:
            st.code(code.strip("\n"))
        return
    state.update(model_edits.adopt_file(state.current(), file))
    st.session_state["models taken"] = st.session_state.get("models taken", 0) + 1
    st.rerun()


def wiring(project: Project, upload: Upload) -> None:
    file = upload.file
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            bound(
                st.selectbox,
                escape_markdown(f"Output of {file.name}"),
                [output.name for output in file.outputs],
                key="model output",
                value=upload.output,
                save=_save_output,
            )
            bound(
                st.segmented_control,
                "A good result is",
                WAYS,
                key="model way",
                value="high" if isinstance(upload.yes, AtLeast) else "low",
                save=lambda way: _change(yes=WAYS[way](upload.yes.bound)),
                required=True,
            )
            bound(
                optional_number,
                "Cut-off",
                key="model cut-off",
                value=float(upload.yes.bound),
                save=_save_cutoff,
                step=1.0 if upload.chosen.label is None else 0.05,
                width=170,
            )
            with st.popover("Another file", icon=":material/upload:"):
                model_uploader("An ONNX or skops file")
        show_refusal("model output", "model cut-off")
        _inputs(project, upload)
    for note in file.notes:
        st.warning(escape_markdown(note), icon=":material/warning:")


def _inputs(project: Project, upload: Upload) -> None:
    inputs, unmatched = upload.file.inputs, upload.unmatched
    passing = [name for name in upload.columns.values() if name not in project.features]
    title = f"Inputs: {len(inputs) - len(unmatched)} of {len(inputs)} are matched to columns"
    with st.expander(title, expanded=bool(unmatched)):
        if not upload.file.named:
            st.caption("The file doesn't name its inputs, so only you know their order.")
            if len(inputs) == len(project.features):
                in_order = dict(zip(inputs, project.features, strict=True))
                st.button("Use the features in order", on_click=lambda: _change(columns=in_order))
        with st.container(horizontal=True):
            for name in inputs if len(inputs) <= MOST_LISTED else unmatched[:MOST_LISTED]:
                bound(
                    st.selectbox,
                    escape_markdown(name),
                    list(project.data),
                    key=f"input {name}",
                    value=upload.columns.get(name),
                    save=partial(_save_input, name),
                    index=None,
                    placeholder="Choose a column",
                    width=210,
                )
    if passing and not unmatched:
        names = wording.join(passing)
        st.caption(escape_markdown(f"Not features, and so given to the model unchanged: {names}."))


def _change(**settings: Any) -> None:
    project = state.current()
    state.update(model_edits.with_upload(project, replace(project.model, **settings)))


def _save_output(name: str) -> None:
    upload: Upload = state.current().model
    fits = upload.with_output(name).chosen.label is None or 0 < upload.yes.bound < 1
    _change(output=name, yes=upload.yes if fits else replace(upload.yes, bound=0.5))


def _save_cutoff(cutoff: float | None) -> None:
    if cutoff is not None:
        _change(yes=replace(state.current().model.yes, bound=cutoff))


def _save_input(name: str, column: str | None) -> None:
    columns = {**state.current().model.columns, name: column}
    _change(columns={key: x for key, x in columns.items() if x is not None})


def show_agreement(fitted: Fitted) -> None:
    project = fitted.project
    if not project.has_outcome:
        st.caption("Choose an outcome on the Data page to see how well the model agrees with it.")
        return
    outcome = project.data[project.target]
    counts, auc = state.remember(
        "agreement",
        (project.fit_key, project.desired),
        lambda: agreement(fitted.fit.goal, fitted.scores, outcome, project.desired),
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
    if auc is not None and auc < 0.5:
        st.warning(
            f"The model's good results go against {aim}. Check the output, its direction and the "
            "inputs.",
            icon=":material/warning:",
        )

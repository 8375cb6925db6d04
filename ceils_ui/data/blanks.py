"""What happens to rows with a blank, and how many there are."""

import streamlit as st

from ceils_core.present import wording
from ceils_core.project.project import Project
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.widgets import bound

CHOICES = {"skip": "Leave the rows out", "fill": "Fill them", "freeze": "Let the model take them"}
HELP = (
    "A filled number gets its column's median, and a category its commonest level.\n\n"
    "A model that is trained here takes blanks as they are, and yours may. No plan changes one."
)


def blanks_editor(project: Project) -> None:
    blanks, trained_here = project.prepared.blanks, isinstance(project.model, str)
    counts = {name: count for name in project.features if (count := int(blanks[name].sum()))}
    if counts or project.blanks != "skip" or project.applicants:
        bound(
            st.segmented_control,
            "Blanks",
            list(CHOICES),
            key="blanks",
            value=project.blanks,
            save=lambda choice: state.change(blanks=choice),
            format_func=CHOICES.get,
            required=True,
            help=HELP,
        )
    if counts:
        rows = wording.count(int(blanks[list(counts)].any(axis=1).sum()), "row")
        st.info(escape_markdown(_account(project, rows, counts)))
    if trained_here and project.has_outcome and (count := int(blanks[project.target].sum())):
        st.info(f"The fit leaves out {wording.count(count, 'row')} with no outcome.")


def _account(project: Project, rows: str, counts: dict[str, int]) -> str:
    if project.blanks == "fill":
        fills = {**project.prepared.fills, **project.formulas}
        parts = [
            f"{x} with {wording.label(fills[x])} ({n:,})" for x, n in counts.items() if x in fills
        ]
        return f"Blanks are filled in {rows}: {wording.join(parts)}."
    where = wording.join([f"{name} ({count:,})" for name, count in counts.items()])
    if project.blanks == "skip":
        return f"The fit leaves out {rows} with blanks in {where}. They get no plan."
    proviso = "" if isinstance(project.model, str) else ", if your model accepts them"
    return f"Blanks stay as they are in {where}. Their {rows} can get a plan{proviso}."

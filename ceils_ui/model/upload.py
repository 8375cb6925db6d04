"""Taking in a model file."""

import streamlit as st

from ceils_core import InputError
from ceils_core.models.adapters.read import open_model
from ceils_core.project.edits import model_edits
from ceils_ui.shell import state
from ceils_ui.shell.markdown import escape_markdown

ASKING = "asking for a model file"
HOW_TO_SAVE = """\
model.booster_.save_model("model.txt")  # LightGBM
model.save_model("model.json")          # XGBoost
skops.io.dump(model, "model.skops")     # scikit-learn"""


def ask_for_file() -> None:
    st.session_state[ASKING] = True


def file_dialog() -> None:
    """A dialog, so that the page behind it goes on showing the model that decides."""
    if st.session_state.get(ASKING):
        st.dialog("Your own model", width="medium", on_dismiss=_stop_asking)(model_uploader)()


def model_uploader() -> None:
    """Any type of file is let in, so that a pickle can be answered with how to convert it."""
    key = f"model file {st.session_state.get('models taken', 0)}"
    if not (upload := st.file_uploader("LightGBM text, XGBoost JSON, ONNX or skops", key=key)):
        st.caption("Its inputs are matched to your columns by name. To save a model in Python:")
        st.code(HOW_TO_SAVE)
        return
    try:
        with st.spinner("Opening the model…"):
            file = open_model(upload.getvalue(), upload.name)
            project = model_edits.adopt_file(state.current(), file)
    except InputError as error:
        sentence, _, code = str(error).partition("\n")
        st.error(escape_markdown(sentence), icon=":material/error:")
        if code:
            st.code(code.strip("\n"))
        return
    state.update(project)
    st.session_state["models taken"] = st.session_state.get("models taken", 0) + 1
    _stop_asking()
    st.rerun()


def _stop_asking() -> None:
    st.session_state[ASKING] = False

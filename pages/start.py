import streamlit as st

from ceils_core import read_table
from ceils_core.project.guess import new_project
from ceils_core.project.samples import SAMPLES, load_sample, sample_card
from ceils_ui import state, wording
from ceils_ui.paths import ASSETS

words, picture = st.columns([6, 5], gap="large", vertical_alignment="center")
with words:
    st.title("A model said no. What can this person really do about it?", anchor=False)
    st.markdown(
        "CEILS Studio finds the cheapest actions that turn a model's no into a yes. It follows "
        "each action through a causal graph, so that its advice asks only for what a person can "
        "do and counts what follows from it."
    )
    if "project" in st.session_state:
        resume = f"Continue with {wording.markdown(state.current().name)}"
        st.page_link("pages/explain.py", label=resume, icon=":material/arrow_forward:")
picture.image(
    ASSETS / "how-it-works.svg",
    width="stretch",
    alt="You raise your income, your rating improves as a result, and the decision becomes yes.",
)

st.subheader("Try a sample", anchor=False)
for first in range(0, len(SAMPLES), 3):
    for box, name in zip(st.columns(3), SAMPLES[first:], strict=False):
        card = sample_card(name)
        with box.card(card.title, help=wording.markdown(card.credit), border=True):
            st.markdown(card.summary)
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button(
                    f"Open {card.title}",
                    key=f"open {name}",
                    type="primary" if name == SAMPLES[0] else "secondary",
                ):
                    state.open_project(load_sample(name))
                    st.switch_page("pages/explain.py")
                st.caption(
                    "Simulated data" if card.simulated else "Real data", text_alignment="right"
                )

st.subheader("Or bring your own table", anchor=False)
upload = st.file_uploader(
    "A CSV or TSV file with a header line, one row a person, and a column for the outcome.",
    type=["csv", "tsv", "txt"],
)
if upload:
    with st.spinner("Reading the table…"):
        state.open_project(new_project(upload.name, read_table(upload)))
    st.switch_page("pages/data.py")

import streamlit as st

from ceils_core.project.guess import new_project
from ceils_core.project.storage.workspace import new_key
from ceils_core.samples.catalogue import SAMPLES, sample_card
from ceils_ui.data.upload import table_uploader
from ceils_ui.shell import autosave, state
from ceils_ui.shell.access import settings
from ceils_ui.shell.markdown import escape_markdown
from ceils_ui.shell.paths import ASSETS
from ceils_ui.start.recent import project_uploader, recent_projects

words, picture = st.columns([6, 5], gap="large", vertical_alignment="center")
with words:
    st.title("A model said no. What can this person really do about it?", anchor=False)
    st.markdown(
        "CEILS Studio finds the cheapest actions that turn a model's no into a yes. It follows "
        "each action through a causal graph, so that its advice asks only for what a person can "
        "do and counts what follows from it."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("See how, in four steps", icon=":material/auto_stories:"):
            st.session_state["story step"] = 0
            st.switch_page("pages/story.py")
        if "project" in st.session_state:
            resume = f"Continue with {escape_markdown(state.current().name)}"
            st.page_link("pages/explain.py", label=resume, icon=":material/arrow_forward:")
picture.image(
    ASSETS / "how-it-works.svg",
    width="stretch",
    alt="You raise your income, your rating improves as a result, and the decision becomes yes.",
)

if not settings.is_demo():
    recent_projects()

st.subheader("Try a sample", anchor=False)
for first in range(0, len(SAMPLES), 4):
    for box, name in zip(st.columns(4), SAMPLES[first:], strict=False):
        card = sample_card(name)
        with box.card(card.title, help=escape_markdown(card.credit), border=True):
            st.markdown(card.summary)
            st.space("stretch")
            with st.container(horizontal=True, vertical_alignment="center"):
                if st.button(
                    f"Open {card.title}",
                    key=f"open {name}",
                    type="primary" if name == SAMPLES[0] else "secondary",
                ):
                    autosave.begin_stored(new_key(name))
                    st.switch_page("pages/explain.py")
                st.caption(
                    "Simulated data" if card.simulated else "Real data", text_alignment="right"
                )

if settings.is_demo():
    st.caption(
        "This is a demo. It has only these samples, stores nothing, and keeps visitors apart."
    )
    st.stop()

table_box, project_box = st.columns([2, 1], gap="medium")
with table_box:
    st.subheader("Or bring your own table", anchor=False)
    if table_uploader(
        "CSV, Excel, Parquet, ARFF, SPSS or Stata, with one row a person.",
        "table file",
        lambda table, name: state.open_project(new_project(name, table)),
    ):
        st.switch_page("pages/data.py")
with project_box:
    st.subheader("Open a project", anchor=False)
    project_uploader()

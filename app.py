"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from ceils_core import InputError
from ceils_ui.autosave import follow_workspace
from ceils_ui.paths import ASSETS
from ceils_ui.wording import markdown

PAGES = {
    "start": "home",
    "data": "table",
    "graph": "account_tree",
    "rules": "rule",
    "model": "monitoring",
    "explain": "lightbulb",
    "cohort": "groups",
    "compare": "balance",
}


def main() -> None:
    st.set_page_config("CEILS Studio", page_icon=ASSETS / "icon.svg", layout="wide")
    st.logo(ASSETS / "logo.svg", size="large")
    st.html(ASSETS / "style.css")
    pages = [
        st.Page(f"pages/{name}.py", title=name.title(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    try:
        follow_workspace()
        page.run()
    except InputError as error:
        st.error(markdown(error), icon=":material/error:")


# Given a script instead of a function, Streamlit would serve pages/ directly, bypassing `main`.
app = st.App(main)

if __name__ == "__main__":  # Under AppTest, and hosts that run this file as a plain script.
    main()

"""Mending a table on the Data page, keeping the work, and taking results away."""

import io

import pandas as pd
import xlsxwriter

import ceils_core as ceils
from ceils_core.project.storage.workspace import Workspace
from ceils_core.table.formula import Formula
from tests.dashboard import (
    go,
    labelled,
    open_sample,
    plan_table,
    run_snippet,
    start,
    unescaped,
)
from tests.full_project import messy_table
from tests.helpers import STORED


def project_of(app):
    return app.session_state["project"]


def said(elements):
    return " ".join(map(unescaped, elements))


def open_file(name="version-1"):
    content = (STORED / f"{name}.ceils").read_bytes()
    app = start()
    app.file_uploader[1].upload("p.ceils", content).run()
    return go(app, "explain")


def revisit(app):
    """A new tab, or a refreshed one, at the same address."""
    return start(id=app.session_state["id"])


def test_a_messy_table_is_mended_with_the_pages_own_buttons():
    table = messy_table()
    table.insert(1, "paid", 10 * table["points"])
    app = start()
    app.file_uploader[0].upload("f.csv", table.assign(note="x").to_csv(index=False).encode()).run()
    assert "row 3 holds '?'" in said(app.switch_page("pages/data.py").run().error)
    assert "id (an id) and note (constant)" in said(app.caption)
    assert "paid** all but gives the outcome away" in said(app.markdown)
    for label in ("Leave it out", "Mark as missing", "Merge them"):
        labelled(app.button, label).click().run()
    assert not app.error
    assert "leaves out 6 rows with blanks in age (6)" in said(app.info)
    labelled(app.button_group, "Blanks").set_value("fill").run()
    assert "filled in 6 rows: age with" in said(app.info)
    labelled(app.toggle, "Turn the number").set_value(True).run()
    labelled(app.number_input, "Cut-off").set_value(10).run()

    app.selectbox(key="column in hand").set_value("inc").run()
    labelled(app.text_input, "Display name").set_value("income").run()
    labelled(app.text_input, "Unit").set_value("<€>").run()
    app.selectbox(key="column in hand").set_value("dti").run()
    labelled(app.selectbox, "First column").set_value("debt")
    labelled(app.selectbox, "Second column").set_value("income")
    assert "dti' is not debt ÷ income" in said(labelled(app.button, "Declare").click().run().error)
    labelled(app.number_input, "Times").set_value(100)
    labelled(app.button, "Declare").click().run()

    project = project_of(revisit(app))
    assert project.features == ("age", "income", "debt", "dti", "grade", "job")
    assert project.mechanisms == {"dti": Formula("ratio", "debt", "income", 100, 1)}
    assert (project.desired, project.data["job"].nunique()) == ("10 or above", 3)
    labelled(go(app, "rules").button, "Confirm").click().run()
    assert "income (<€>)" in plan_table(go(app, "explain"))
    assert "Exact" in go(app, "model").table[0].value["Equation"].tolist()


def test_an_ambiguous_file_is_settled_where_it_is_uploaded():
    lines = "".join(f"{n + 1},{100 + n};{n % 2}\n" for n in range(30))
    app = start()
    app.file_uploader[0].upload("f.csv", f"x;y\n{lines}".encode()).run()
    assert "'1,100'" in said(app.error)
    labelled(app.selectbox, "Decimal mark").set_value(",").run()
    assert project_of(app).data["x"][0] == 1.1
    labelled(go(app, "data").selectbox, "Decimal mark").set_value(".").run()
    assert project_of(app).data["x"][0] == 1100


def test_another_sheet_can_be_chosen_after_a_refresh():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        for name in ("March", "April"):
            sheet = book.add_worksheet(name)
            sheet.write_column(0, 0, [f"in {name}", 1, 5, 5, 3])
            sheet.write_column(0, 1, ["y", "a", "b", "a", "b"])
    app = start()
    app.file_uploader[0].upload("f.xlsx", file.getvalue()).run()
    app = go(revisit(app), "data")
    labelled(app.selectbox, "Sheet").set_value("April").run()
    assert project_of(app).features == ("in April",)
    assert len(Workspace().recent()) == 1

    labelled(app.text_input, "Unit").set_value("km").run()
    labelled(app.selectbox, "Sheet").set_value("March").run()
    assert "is kept, and Start lists it" in said(app.warning)
    assert project_of(start(id=Workspace().recent()[1].key)).units == {"in April": "km"}


def test_new_applicants_are_explained_without_a_new_fit():
    app = go(open_sample("german", "explain"), "data")
    fit = app.session_state["remembered"]["fit"][1]
    app.file_uploader[0].upload("new.csv", b"Age,gender,amount\n22,male,9000\n").run()
    assert "no column named 'duration'" in said(app.error)
    new = b"Age,gender,amount,duration\n22,male,9000,48\n30,other,900,6\n60,male,900,6\n"
    app.file_uploader[0].set_value(("new.csv", new, "text/csv")).run()
    assert plan_table(go(app, "explain"))["amount"][0] == "9,000"
    assert labelled(go(app, "cohort").metric, "Denied rows").value == "1"
    assert "Not included: 1 row" in said(app.caption)
    assert app.session_state["remembered"]["fit"][1] is fit


def test_a_sample_enters_the_workspace_with_its_first_change():
    app = go(start().button(key="open synthetic").click().run(), "explain")
    assert not Workspace().recent()
    assert project_of(revisit(app)).name == "Synthetic"
    labelled(app.selectbox, "Rule for X2").set_value("actionable").run()
    again = go(revisit(app), "explain")
    assert project_of(again).rules["X2"].mode == "actionable"
    assert project_of(again).current_training is not None

    go(app, "start").button(key=f"delete {app.session_state['id']}").click().run()
    assert not Workspace().recent()
    assert "project" not in app.session_state
    assert "not in the workspace" in said(start(id="project-0123456789abcdef").error)


def test_two_tabs_never_overwrite_each_other():
    first = open_file()
    second, watching = go(revisit(first), "explain"), go(revisit(first), "explain")
    labelled(first.selectbox, "Rule for debt").set_value("immutable").run()
    labelled(second.selectbox, "Rule for age").set_value("immutable").run()
    assert "goes on in a copy" in said(second.warning)

    def frozen(app):
        return [name for name, rule in project_of(app).rules.items() if rule.mode == "immutable"]

    assert (frozen(revisit(first)), frozen(revisit(second))) == (["debt"], ["age"])
    assert frozen(watching.run()) == ["debt"]


def test_a_workspace_that_cannot_be_written_is_reported(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    app = open_file()
    monkeypatch.setenv("CEILS_WORKSPACE", str(tmp_path / "file" / "below"))
    labelled(app.selectbox, "Rule for debt").set_value("immutable").run()
    assert "Your changes are not being saved" in said(app.error)
    assert project_of(app).rules["debt"].mode == "immutable"


def test_a_project_whose_model_was_a_function_asks_for_it(tmp_path):
    data = messy_table()[["inc", "debt"]]
    graph = ceils.read_graph(io.BytesIO(b"digraph { inc -> debt }"))
    code = {"model": lambda t: t["inc"], "mechanisms": {"debt": lambda t: t["inc"] / 4}}
    ceils.save(ceils.fit(data, graph, desired=ceils.AtLeast(5e4), **code), tmp_path / "p.ceils", {})
    app = start()
    app.file_uploader[1].upload("p.ceils", (tmp_path / "p.ceils").read_bytes()).run()
    assert "model was a Python function" in said(go(app, "explain").info)
    assert len(go(app, "model").warning) == 2
    assert len(labelled(app.button, "Learn the equation").click().run().warning) == 1
    assert go(app, "data").selectbox


def test_the_snippets_repeat_what_is_on_screen(tmp_path):
    app = open_file()

    def shown(slot):
        return app.session_state["remembered"][slot][1].to_frame()

    app.toggle(key="show baseline").set_value(True).run()
    for source in ("Denied", "New row"):
        names = run_snippet(app.button_group(key="row source").set_value(source).run(), tmp_path)
        for variable, slot in (("result", "plan"), ("baseline", "baseline")):
            ours = names[variable].to_frame().reset_index(drop=True)
            pd.testing.assert_frame_equal(
                ours, shown(slot).reset_index(drop=True), check_dtype=False
            )
    app.button_group(key="row source").set_value("Denied").run()
    app.selectbox(key="max_actions").select(2).run()
    app.button_group(key="holds").set_value(0.9).run()
    pd.testing.assert_frame_equal(
        run_snippet(app, tmp_path)["result"].to_frame(), shown("safer plan")
    )
    assert "max_actions=2" in app.code[0].value
    after = run_snippet(app.button_group(key="side panel").set_value("What if").run(), tmp_path)[
        "after"
    ]
    assert f"{after['debt'].item():,.0f}" == plan_table(app)["debt"][-1]

    go(app, "cohort").multiselect(key="filters").set_value(["job", "age", "id"]).run()
    app.multiselect(key="filter on job").select("temp")
    app.slider(key="filter on age").set_range(25, 60)
    app.text_input(key="filter on id").set_value("1").run()
    assert 2 < len(shown("cohort")) < 30
    pd.testing.assert_frame_equal(run_snippet(app, tmp_path)["result"].to_frame(), shown("cohort"))
    app.multiselect(key="filters").set_value([])
    app.button_group(key="whose rows").set_value("applicants").run()
    pd.testing.assert_frame_equal(run_snippet(app, tmp_path)["result"].to_frame(), shown("cohort"))

    results = run_snippet(go(app, "compare"), tmp_path)["results"]
    pd.testing.assert_frame_equal(results["Native"].to_frame(), shown("method Native"))

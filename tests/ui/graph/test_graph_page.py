from ceils_core.project.edits import graph_edits as edits
from ceils_core.samples.catalogue import load_sample
from tests.dashboard import (
    go,
    labelled,
    open_sample,
    sentence,
    unescaped,
)


def panel(name, sample="german", **changes):
    app = open_sample(sample, "graph", **changes)
    app.session_state["graph panel"] = name
    return app.run()


def rerun(app, name):
    """AppTest doesn't send a tab's state back, so it is set before each run."""
    app.session_state["graph panel"] = name
    app.run()
    assert not app.exception
    return app.session_state["project"]


def test_table_edits_and_a_refused_cycle():
    app = panel("Edges")
    app.multiselect(key="causes age").select("duration").run()
    assert "duration → age → amount → duration" in str(app.session_state["graph editor"].refusal)
    assert app.multiselect(key="causes age").value == []
    app.multiselect(key="causes duration").unselect("amount").run()
    app.multiselect(key="causes age").select("duration").run()
    assert app.session_state["graph editor"].refusal is None
    assert app.session_state["project"].graph.has_edge("duration", "age")


def test_an_edit_refits_only_the_mechanism_whose_parents_changed():
    app = open_sample("loans", "explain")
    before = app.session_state["remembered"]["fit"][1][0]
    go(app, "graph").multiselect(key="causes rating").unselect("amount").run()
    after = go(app, "explain").session_state["remembered"]["fit"][1][0]
    refitted = [
        n for n, m in after.causal.mechanisms.items() if m is not before.causal.mechanisms[n]
    ]
    assert refitted == ["rating"]
    assert after.model is before.model


def test_text_is_taken_and_a_slip_stays_in_the_box():
    app = panel("Text", positions={"age": (5, 6)})
    assert "amount -> duration" in app.text_area[0].value
    app.text_area[0].set_value("dag { age -> duration")
    assert len(rerun(app, "Text").features) == 4
    assert "ends before" in app.error[0].value
    assert app.text_area[0].value == "dag { age -> duration"
    app.text_area[0].set_value("AGE -> duration")
    assert len(rerun(app, "Text").features) == 4
    assert "gender and amount" in app.checkbox(key="keep unmentioned").label
    labelled(app.button, "Import 2 features and 1 edge").click()
    project = rerun(app, "Text")
    assert (project.features, project.edges) == (("age", "duration"), (("age", "duration"),))
    assert project.positions == {"age": (5, 6)}


def test_an_import_asks_about_unknown_nodes_and_names_unclear_edges():
    app = panel("Files")
    text = b"dag { ages -> amount -> duration; age2 <-> gender; U -> { amount gender } }"
    app.file_uploader[0].upload("mine.txt", text)
    assert rerun(app, "Files").graph.has_edge("gender", "amount")
    assert "age2 <-> gender" in unescaped(app.warning[0])
    assert "hides a common cause" in app.warning[1].value
    assert labelled(app.selectbox, "U").value is None
    labelled(app.selectbox, "age2").set_value(None)
    labelled(app.selectbox, "ages").set_value("age")
    rerun(app, "Files")
    labelled(app.button, "Import 4 features and 2 edges").click()
    assert set(rerun(app, "Files").edges) == {("age", "amount"), ("amount", "duration")}
    assert not app.warning


def test_an_import_warns_of_an_unobserved_common_cause():
    app = panel("Files")
    text = b"dag { u [latent] u -> { age gender } -> amount -> duration }"
    app.file_uploader[0].upload("mine.txt", text)
    rerun(app, "Files")
    assert "'age' and 'gender' are confounded" in unescaped(app.warning[0])
    assert labelled(app.button, "Import 4 features and 3 edges")


def test_an_edge_out_of_the_outcome_comes_with_an_offer():
    app = open_sample("german", "explain", edges=(("risk", "amount"), ("amount", "duration")))
    assert app.page_link[0].value == "Go to Graph"
    labelled(go(app, "graph").button, "Leave out amount and duration").click().run()
    assert app.session_state["project"].features == ("age", "gender")
    assert sentence(go(app, "explain"))


def test_suggestions_wait_to_be_accepted_or_dismissed():
    app = panel("Suggest", "loans", edges=())
    app.multiselect(key="tier 0").set_value(["age", "gender", "citizenship", "amount"])
    rerun(app, "Suggest")
    labelled(app.button, "Suggest edges").click()
    assert rerun(app, "Suggest").edges == ()
    app.button(key="dismiss ('age', 'seniority')").click()
    assert ("age", "seniority") in rerun(app, "Suggest").forbidden
    labelled(app.button, "Accept").click()
    accepted = set(rerun(app, "Suggest").edges)
    assert len(accepted) >= 6
    assert accepted <= set(load_sample("loans").edges) - {("age", "seniority")}


def test_the_check_names_a_missing_edge_and_adds_it():
    edges = edits.remove_edges(load_sample("loans"), ("income", "rating")).edges
    app = panel("Check", "loans", edges=edges)
    expected = "income and rating are still related once seniority and amount are known"
    assert any(unescaped(text).startswith(expected) for text in app.markdown)
    labelled(app.button, "income → rating").click()
    rerun(app, "Check")
    assert "no missing edge" in app.success[0].value

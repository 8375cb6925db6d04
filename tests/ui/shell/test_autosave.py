from ceils_core.project.storage.workspace import Workspace
from tests.dashboard import (
    go,
    labelled,
    start,
)
from tests.ui.browsing import open_file, project_of, revisit, said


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

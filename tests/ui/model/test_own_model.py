import io
import pickle
from dataclasses import replace

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.project.storage.archive import from_archive, to_archive
from ceils_ui.cli import main
from tests import libraries
from tests.dashboard import (
    go,
    labelled,
    open_sample,
    plan_table,
    sentence,
    start,
    unescaped,
)
from tests.full_project import messy_table
from tests.model_files import as_skops, loans_inputs, loans_pipeline, loans_table
from tests.ui.browsing import said


def run(capsys, *arguments):
    assert main(["explain", *arguments]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="row")


def test_the_model_page_takes_a_model_file():
    app = open_sample("loans", "model")
    labelled(app.button_group, "Kind of model").set_value("own").run()
    app.file_uploader[0].upload("m.pkl", pickle.dumps(loans_pipeline())).run()
    assert "pickle" in app.error[0].value
    assert app.code[0].value.count("\n") == 1

    app.file_uploader[0].set_value(("m.skops", as_skops(loans_pipeline()), "application/zip")).run()
    right = (loans_pipeline().predict(loans_inputs()) == loans_table()["decision"]).mean()
    assert labelled(app.metric, "Agreement").value == f"{right:.1%}"
    labelled(app.selectbox, "A good result").set_value("low").run()
    assert "worse than chance at predicting decision" in unescaped(app.warning[0])
    labelled(app.selectbox, "Output of").set_value("probability of denied").run()
    assert not app.warning

    labelled(go(app, "data").selectbox, "Outcome").set_value(None).run()
    labelled(app.multiselect, "Columns that").unselect("gender").run()
    assert "unchanged: gender" in " ".join(map(unescaped, go(app, "model").caption))
    assert "score goes from" in sentence(go(app, "explain"))
    assert "gender" not in plan_table(app)
    app.button_group(key="row source").set_value("New row").run()
    app.button_group(key="side panel").set_value("What if").run()
    assert "The model says yes" in sentence(app)
    labelled(go(app, "model").button_group, "Kind of model").set_value("trees").run()
    assert "needs an outcome" in app.error[0].value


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


def with_lightgbm(theirs=lambda chances: chances.round(5)):
    made, data = libraries.made("lightgbm file"), libraries.table(2)
    data = data.assign(ours=theirs(made.chances(data)[:, 1])).dropna()
    app = start()
    columns = ["ours", *libraries.SHUFFLED, "grade"]
    app.file_uploader[0].upload("t.csv", data[columns].to_csv(index=False).encode()).run()
    go(app, "data")
    app.session_state.project = replace(app.session_state.project, model="logistic")
    labelled(go(app, "model").button_group, "Kind of model").set_value("own").run()
    assert labelled(app.button_group, "Kind of model").value == "logistic"
    app.file_uploader[0].upload("model.txt", made.model.content).run()
    return app


def test_an_uploaded_model_and_its_wiring_survive_a_look_at_another_kind():
    app = with_lightgbm()
    labelled(app.number_input, "Cut-off").set_value(0.7).run()
    wired = repr(app.session_state.project.model)
    labelled(app.button_group, "Kind of model").set_value("logistic").run()
    app.session_state.project = from_archive(to_archive(app.session_state.project), "p")
    assert labelled(app.run().button_group, "Kind of model").value == "logistic"
    labelled(app.button_group, "Kind of model").set_value("own").run()
    assert repr(app.session_state.project.model) == wired
    assert labelled(app.number_input, "Cut-off").value == 0.7


def test_the_scores_can_be_compared_with_a_column():
    app = with_lightgbm()
    labelled(app.selectbox, "Or compare").select("ours").run()
    assert "All 533 rows match" in said(app.success)
    labelled(app.selectbox, "net").select(libraries.DEBT).run()
    assert "of 533 rows differ" in said(app.error)


def test_a_labels_meaning_can_be_turned_round():
    app = with_lightgbm()
    assert not app.warning
    labelled(app.selectbox, "The model's 0 means").select("good").run()
    assert app.session_state.project.model.output == "probability of 0"
    assert "worse than chance" in said(app.warning)


def test_the_command_line_takes_a_boosters_file(tmp_path, capsys):
    made, data = libraries.made("xgboost file", 3), libraries.table(3).dropna()
    data.to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "m.json").write_bytes(made.model.content)
    (tmp_path / "g.csv").write_text("".join(f"{x},grade\n" for x in libraries.SHUFFLED), "utf-8")
    files = [tmp_path / "t.csv", "--graph", tmp_path / "g.csv", "--model", tmp_path / "m.json"]
    plans = run(
        capsys, *map(str, files), "--target", "grade", "--likeliest", "fair", "--rows", ":8"
    )
    assert plans["score_before"].tolist() == pytest.approx(made.chances(data[:8])[:, 1], abs=1e-6)
    approved = [label == "fair" for label in made.decisions(data[:8], 3)]
    assert (plans["status"] == "already").tolist() == approved

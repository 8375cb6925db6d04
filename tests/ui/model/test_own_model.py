import io
import pickle

import pandas as pd

import ceils_core as ceils
from ceils_ui.cli import main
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
    labelled(app.button_group, "A good result").set_value("low").run()
    assert "go against decision being approved" in unescaped(app.warning[0])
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

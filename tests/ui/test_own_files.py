"""A model file, a messy table and a project file, through the command line and the pages."""

import io
import pickle
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import ceils_core as ceils
from ceils_core.models.adapters.read import open_model
from ceils_core.project.edits.model_edits import adopt_file
from ceils_core.samples.catalogue import load_sample
from ceils_ui.cli import main
from tests.dashboard import go, labelled, open_sample, plan_table, sentence, unescaped
from tests.full_project import messy_table
from tests.helpers import STORED
from tests.model_files import as_onnx, as_skops, loans_inputs, loans_pipeline, loans_table


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bank.skops").write_bytes(as_skops(loans_pipeline()))
    (tmp_path / "graph.csv").write_text("cause,effect\npay,rating\namount,rating\n")
    table = loans_table().head(400).drop(columns="decision").rename(columns={"income": "pay"})
    table.to_parquet("loans.parquet")
    return ["loans.parquet", "--graph", "graph.csv", "--model", "bank.skops", "--rows", "0:8"]


def run(capsys, *arguments):
    assert main(["explain", *arguments]) == 0
    return pd.read_csv(io.StringIO(capsys.readouterr().out), index_col="row")


def test_the_command_line_takes_a_model_file_without_an_outcome(files, capsys):
    options = [*files, "--input", "income=pay", "--rule", "rating=non_actionable"]
    plans = run(capsys, *options, "--desired", "approved", "--save", "p.ceils")
    after = {
        name: plans[f"counterfactual:{x}"]
        for name, x in [("income", "pay"), ("amount", "amount"), ("rating", "rating")]
    }
    assert set(plans["status"]) == {"found", "already"}
    assert set(loans_pipeline().predict(loans_inputs().head(8).assign(**after))) == {"approved"}
    pd.testing.assert_frame_equal(run(capsys, "p.ceils", "--rows", "0:8"), plans)

    low = run(capsys, *options, "--model-output", "probability of denied", "--at-most", "0.5")
    assert low["cost"].tolist() == pytest.approx(plans["cost"].tolist())
    assert low["score_after"].tolist() == pytest.approx((1 - plans["score_after"]).tolist())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--desired", "approved"], "input 'income'. Match each with --input"),
        (["--input", "income=pay", "--at-least", "0.5"], "Choose one of the model's outputs"),
        (["--input", "income=pay", "--desired", "yes"], "not one of the model's classes"),
        (["--desired", "approved", "--model", "bank.pkl"], "skops.io; skops.io.dump("),
        (["--desired", "approved", "--model-output", "x"], "goes with --at-least"),
        (["--desired", "approved", "--save", "loans.parquet"], "would overwrite"),
    ],
)
def test_a_slip_with_a_model_file_is_one_line(files, capsys, tmp_path, options, message):
    (tmp_path / "bank.pkl").write_bytes(pickle.dumps(loans_pipeline()))
    assert main(["explain", *files, *options]) == 2
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_the_command_line_explains_new_rows_from_a_project(capsys, tmp_path):
    project = str(STORED / "version-1.ceils")
    new = messy_table(20, seed=1).drop(columns="points").rename(columns=str.upper)
    new.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
    options = [project, "--new", str(tmp_path / "new.csv")]
    assert main(["explain", *options, "--output", str(tmp_path / "plans.xlsx")]) == 0
    plans, expected = (
        ceils.read_table(tmp_path / "plans.xlsx"),
        pd.read_csv(project.replace(".ceils", ".csv")),
    )
    assert plans["id"].tolist() == new["ID"].tolist()
    assert plans["status"].tolist() == expected["status"].tolist()
    assert (plans["cost"] <= expected["cost"] + 1e-9).all()
    assert main(["explain", project, "--seed", "1"]) == 2
    assert "takes no --seed" in capsys.readouterr().err


def test_an_onnx_plan_never_rests_on_a_split_that_the_original_draws_elsewhere():
    project = replace(load_sample("sachs"), edges=(), rules={})
    inputs = project.data[list(project.features)]
    original = make_pipeline(StandardScaler(), HistGradientBoostingClassifier(max_iter=30))
    original.fit(inputs.to_numpy(), project.data["Erk"])
    project = adopt_file(project, open_model(as_onnx(original, inputs.to_numpy()), "m.onnx"))
    columns = dict(zip(project.model.file.inputs, inputs, strict=True))
    project = replace(project, model=replace(project.model, columns=columns))
    result = project.explainer(project.fit()).explain(project.data.head(120))
    after = result.counterfactual[result.status == "found"]
    assert len(after) > 40
    assert set(original.predict(after.to_numpy())) == {"high"}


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

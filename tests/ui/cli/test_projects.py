import io
import pickle

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_ui.cli import main
from tests.full_project import messy_table
from tests.helpers import STORED
from tests.model_files import as_skops, loans_inputs, loans_pipeline, loans_table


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


def test_an_unobserved_common_cause_is_reported(files, tmp_path, capsys):
    (tmp_path / "graph.csv").write_text("dag { u [latent] u -> { pay amount } -> rating }")
    assert main(["explain", *files, "--input", "income=pay", "--desired", "approved"]) == 0
    assert "'u' is left out, so 'amount' and 'pay' are confounded" in capsys.readouterr().err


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

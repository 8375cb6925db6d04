import io

import pandas as pd
import pytest

from ceils_core.samples.catalogue import FOLDER
from ceils_ui.cli import main
from tests.helpers import fitted_sample


def command(sample, *options):
    table, graph = (str(FOLDER / sample / name) for name in ("table.csv", "graph.dot"))
    return ["explain", table, "--graph", graph, *options]


GERMAN = command("german", "--target", "risk", "--desired", "good")


def test_it_prints_the_plans_that_python_gives(capsys):
    rules = ["--rule", "gender=immutable", "--rule", "age=increase_only"]
    assert main([*GERMAN, *rules, "--threshold", "0.7", "--rows", "10:30"]) == 0
    printed = capsys.readouterr()
    table = pd.read_csv(io.StringIO(printed.out), index_col="row")
    project, explainer, _ = fitted_sample("german")
    expected = explainer.explain(project.data[10:30], project.active_rules)
    assert table["status"].to_dict() == expected.status.to_dict()
    assert table["cost"].to_dict() == pytest.approx(expected.cost.to_dict())
    assert "Explained" in printed.err


@pytest.mark.parametrize(("flag", "side"), [("--at-least", 1), ("--at-most", -1)])
def test_a_numeric_goal_written_to_a_file(tmp_path, capsys, flag, side):
    output = tmp_path / "plans.csv"
    options = [
        "--target",
        "first-year grade",
        flag,
        "-0.1",
        "--rows",
        ":20",
        "--output",
        str(output),
    ]
    assert main(command("law", *options)) == 0
    table = pd.read_csv(output)
    assert set(table["status"]) == {"found", "already"}
    assert (side * (table["score_after"] + 0.1) >= 0).all()
    assert capsys.readouterr().out == ""


def test_a_numeric_label_and_the_id_column(capsys):
    assert main(command("synthetic", "--target", "Y", "--desired", "1", "--rows", "0:1")) == 0
    assert (
        main(command("loans", "--target", "decision", "--desired", "approved", "--rows", "2:3"))
        == 0
    )
    assert capsys.readouterr().out.splitlines()[-1].startswith("2,L0003,")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "required"),
        (["app", "--port", "70000"], "--port"),
        (["explain", "absent.csv", *GERMAN[2:]], "absent.csv"),
        (GERMAN[:-2], "--desired"),
        ([*GERMAN, "--at-least", "1"], "not allowed with"),
        ([*GERMAN[:-1], "great"], "'great' is not one of"),
        ([*GERMAN, "--rule", "age"], "age=increase_only"),
        ([*GERMAN, "--rule", "age=up"], "rule for 'age'"),
        ([*GERMAN, "--rule", "height=immutable"], "'height'"),
        (
            [*GERMAN, "--rule", "age=immutable", "--rule", "age=actionable"],
            "both immutable and actionable",
        ),
        ([*GERMAN, "--rows", "five"], "0:100"),
        ([*GERMAN, "--rows", "2000:"], "none of the table's 1,000 rows"),
        ([*GERMAN, "--threshold", "70"], "between 0 and 1"),
        ([*GERMAN, "--output", GERMAN[1]], "would overwrite"),
        ([*GERMAN, "--output", "absent/plans.csv"], "existing folder"),
    ],
)
def test_bad_input_prints_one_line_and_exits_with_2(capsys, arguments, message):
    assert main(arguments) == 2
    printed = capsys.readouterr()
    (line,) = printed.err.splitlines()
    assert message in line
    assert printed.out == ""


def test_a_column_that_the_graph_leaves_out_is_named_but_an_id_is_not(tmp_path, capsys):
    table = pd.DataFrame({"id": [f"P{n}" for n in range(40)], "a": [0, 1, 2, 3] * 10})
    table.assign(c=[5, 6] * 20, y=table["a"] > 1).to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "graph.dot").write_text("digraph { a -> y }")
    files = [str(tmp_path / "table.csv"), "--graph", str(tmp_path / "graph.dot")]
    assert main(["explain", *files, "--target", "y", "--desired", "True"]) == 0
    assert "The graph has no node for 'c', so" in capsys.readouterr().err

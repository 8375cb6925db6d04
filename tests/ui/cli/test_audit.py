import io
import re

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_ui.cli import audit, main
from tests.points import CAPPED, NEEDED, best_points, points_explainer, points_table

ROWS = points_table().head(12)
DENIED, STUCK = ROWS[ROWS["y"] < NEEDED], ROWS[best_points(ROWS) < NEEDED]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("points")
    ceils.save(points_explainer(), folder / "p.ceils", CAPPED)
    ROWS.to_csv(folder / "new.csv", index=False)
    return [str(folder / "p.ceils"), "--new", str(folder / "new.csv")]


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_it_counts_by_group_and_writes_each_verdict(inputs, tmp_path, capsys, kind):
    output = tmp_path / f"verdicts.{kind}"
    assert main(["audit", *inputs, "--by", "town", "--output", str(output)]) == 0
    printed = capsys.readouterr()
    assert re.match(f"Of {len(DENIED)} denied rows, .* {len(STUCK)} .* have none", printed.out)
    assert "The rule that shuts most people out is" in printed.out
    cells = re.split(r"  +", printed.out.splitlines()[-1])
    assert cells[:2] == ["z", str((DENIED["town"] == "z").sum())]
    assert cells[3].startswith(f"{(STUCK['town'] == 'z').sum()} (")
    assert "Proving row 1 of" in printed.err
    table = ceils.read_table(output)
    assert list(table["row"][table["verdict"] == "none"]) == list(STUCK.index)


def test_after_an_interrupt_it_tells_what_it_knows(inputs, capsys, monkeypatch):
    def report(_, doing):
        if doing.startswith("Proving row 2"):
            raise KeyboardInterrupt

    monkeypatch.setattr(audit, "report", report)
    assert main(["audit", *inputs]) == 130
    printed = capsys.readouterr().out
    assert "is proved to have none" in printed
    assert "not finished" in printed
    assert "shuts" not in printed


def test_explain_takes_the_exact_engine_and_its_time(inputs, capsys):
    def proved(*flags):
        assert main(["explain", *inputs, "--engine", "exact", *flags]) == 0
        table = pd.read_csv(io.StringIO(capsys.readouterr().out))
        return list(table["row"][table["lower_bound"] == float("inf")])

    assert proved() == list(STUCK.index)
    assert proved("--seconds", "1e-9") == []


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["audit", "--by", "twon"], "'twon'"),
        (["audit", "--seconds", "0"], "--seconds"),
        (["explain", "--seconds", "5"], "needs --engine exact"),
    ],
)
def test_a_slip_is_named(inputs, capsys, command, words):
    assert main([*command, *inputs]) == 2
    assert words in capsys.readouterr().err

import io

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.recourse import streaming
from ceils_core.recourse.engines import engine
from ceils_ui.cli import main
from tests.helpers import STORED, first_loans


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(engine, "CHUNK_CELLS", 80)
    monkeypatch.setattr(streaming, "BLOCK_ROWS", 25)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_streamed_file_holds_the_same_plans(suffix, tmp_path):
    explainer, rows = first_loans()
    # The first block has no plan, and the last a blank, so that their types differ from the rest.
    rows = rows.loc[explainer.score(rows).sort_values(ascending=False).index]
    rows = rows.assign(income=rows["income"].mask(rows.index == rows.index[-1]))
    expected, shares = explainer.explain(rows).to_frame(), []
    path = tmp_path / f"plans{suffix}"
    counts = explainer.explain_to(path, rows, progress=lambda share, _: shares.append(share))
    assert counts == {"not_found": 0, **expected.status.value_counts()}
    assert shares == sorted(shares)
    written = (
        pd.read_csv(path, float_precision="round_trip")
        if suffix == ".csv"
        else pd.read_parquet(path)
    )
    written = written.set_index("row")
    assert written.pop("applicant").tolist() == rows["applicant"].tolist()
    assert list(written.index) == list(rows.index)
    for name, cells in expected.items():
        ours, theirs = (x.astype(object).where(x.notna(), "") for x in (written[name], cells))
        assert ours.tolist() == pytest.approx(theirs.tolist())


def test_a_run_that_is_stopped_leaves_the_old_file(tmp_path):
    (explainer, rows), path = first_loans(), tmp_path / "plans.csv"
    path.write_text("old")

    def stop_late(share, _):
        if share > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explainer.explain_to(path, rows, progress=stop_late)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    with pytest.raises(ceils.InputError, match=r"\.csv or \.parquet"):
        explainer.explain_to(tmp_path / "plans.json", rows)


def test_the_command_shares_out_and_streams(tmp_path, capsys):
    command = ["explain", str(STORED / "version-1.ceils"), "--rows", "0:70", "--max-actions", "1"]
    assert main(command) == 0
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out), float_precision="round_trip")
    assert main([*command, "--jobs", "2", "--output", str(tmp_path / "plans.parquet")]) == 0
    stored = pd.read_parquet(tmp_path / "plans.parquet")
    assert len(stored) == 70
    np.testing.assert_array_equal(stored["cost"], printed["cost"])
    actions = printed.filter(like="action:")
    assert (actions.notna() & (actions != 0)).sum(axis=1).max() == 1

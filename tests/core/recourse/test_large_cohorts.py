import io
import os
import threading

import numpy as np
import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core.recourse import streaming, workers
from ceils_core.recourse.engines import engine
from ceils_ui.cli import main
from tests.browser.server import free_port
from tests.helpers import STORED, fitted_sample, known


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(engine, "CHUNK_CELLS", 80)
    monkeypatch.setattr(streaming, "BLOCK_ROWS", 25)


def loans():
    project, explainer, _ = fitted_sample("loans")
    return explainer, project.data.head(80)


def whose_process(task):
    """An engine that answers with the number of the process that it runs in."""
    return task.start + os.getpid() / task.features[0].std


def processes_used(**how):
    explainer = known(
        {"x": [0, 1, 2, 10**8 + 1]}, lambda rows: rows.x, 1, columns={"x": ceils.Column(step=1)}
    )
    return set(
        explainer.explain(pd.DataFrame({"x": [0] * 400}), engine=whose_process, **how).action.x
    )


def test_two_processes_and_a_cluster_give_the_very_same_plans():
    distributed = pytest.importorskip("distributed")
    explainer, rows = loans()
    serial = explainer.explain(rows).to_frame()
    assert (serial.status == "found").sum() > 20
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        for how in ({"jobs": 2}, {"cluster": cluster.scheduler_address}):
            shared = explainer.explain(rows, **how).to_frame()
            pd.testing.assert_frame_equal(shared, serial, check_exact=True)
            assert processes_used(**how).isdisjoint(processes_used())
    assert processes_used() == {os.getpid()}


def test_a_cluster_without_workers_is_named(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 2)
    explainer, rows = loans()
    empty = distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None)
    with empty, pytest.raises(ceils.InputError, match="has no workers"):
        explainer.explain(rows, cluster=empty.scheduler_address)


def test_an_onnx_model_travels_to_workers():
    explainer = ceils.load(STORED / "version-1-onnx.ceils")
    results = [explainer.explain(explainer.data.head(80), jobs=n).to_frame() for n in (1, 2)]
    pd.testing.assert_frame_equal(*results, check_exact=True)


def test_what_cannot_be_shared_out_is_refused_by_name(monkeypatch):
    lock = threading.Lock()
    explainer = known({"x": range(11)}, lambda rows: rows.x + lock.locked(), 5)
    rows = pd.DataFrame({"x": [0] * 200})
    for how, message in (({"jobs": 2}, "Use jobs=1"), ({"jobs": 0}, "at least 1")):
        with pytest.raises(ceils.InputError, match=message):
            explainer.explain(rows, **how)
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with pytest.raises(ceils.InputError, match="Dask"):
        explainer.explain(rows, cluster=f"tcp://127.0.0.1:{free_port()}")


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_streamed_file_holds_the_same_plans(suffix, tmp_path):
    explainer, rows = loans()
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
    (explainer, rows), path = loans(), tmp_path / "plans.csv"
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

import io
import pickle

import joblib
import pytest

import ceils_core as ceils
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.examples import (
    DECISIONS,
    ROWS,
    check_refused,
    logistic,
    zipped,
)


class Trap:
    def __reduce__(self):
        return pytest.fail, ("The pickle was loaded.",)


def test_pickles_are_refused_unloaded():
    files = [pickle.dumps(Trap(), protocol) for protocol in range(6)]
    for compress in (0, "zlib", "gzip", "bz2", "xz", "lzma"):
        joblib.dump(Trap(), buffer := io.BytesIO(), compress=compress)
        files.append(buffer.getvalue())
    for content in [*files, zipped({"archive/data.pkl": files[2]})]:
        with pytest.raises(ceils.InputError, match=r"pickle.*\nimport joblib.*\nskops\.io\.dump"):
            open_model(content, "model.onnx")


def test_the_two_lines_convert_a_pickle(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    content = pickle.dumps(logistic().fit(ROWS, DECISIONS))
    (tmp_path / "bank's.pkl").write_bytes(content)
    with pytest.raises(ceils.InputError) as refusal:
        open_model(content, "bank's.pkl")
    exec("\n".join(str(refusal.value).splitlines()[-2:]))
    assert open_model((tmp_path / "bank's.skops").read_bytes(), "model").inputs == tuple(ROWS)


def test_keras_files_are_refused():
    check_refused(zipped({"config.json": "{}", "model.weights.h5": ""}), "a Keras")
    check_refused(b"\x89HDF\r\n\x1a\n", "a Keras")

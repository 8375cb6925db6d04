import pytest

import ceils_core as ceils
from ceils_core.table.io.atomic import atomic_file, write_atomically


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "plans.csv"
    write_atomically(path, b"old")

    def fail_halfway():
        with atomic_file(path) as file:
            file.write(b"new")
            raise OSError(28, "No space left on device")

    with pytest.raises(ceils.InputError, match="No space left"):
        fail_halfway()
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"plans.csv": b"old"}

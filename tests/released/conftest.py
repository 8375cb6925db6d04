import shutil

import pytest

pytest.register_assert_rewrite("tests.released.golden")

from tests.released.golden import RELEASE  # noqa: E402


@pytest.fixture
def stored_workspace(workspace):
    return shutil.copytree(RELEASE / "workspace", workspace, dirs_exist_ok=True)

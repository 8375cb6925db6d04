"""`make run` on a computer whose only Pythons are fakes."""

import shutil
import subprocess
import sys

import pytest

from tests.helpers import ROOT

LINUX = "Linux x86_64 2.36"
# It answers the question about itself, copies itself as a venv, and notes whatever else it is told.
FAKE = """#!/bin/sh
case "$1 $2" in
  -c*) echo {facts} ;;
  "-m venv")
    mkdir -p .venv/bin && cp "$0" .venv/bin/python && cp "$0" .venv/bin/ceils
    echo "command = $0 -m venv $PWD/.venv" >.venv/pyvenv.cfg ;;
  *) echo {facts} "$@" >>calls ;;
esac
"""
pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")


@pytest.fixture
def checkout(tmp_path):
    for folder in ("bin", "scripts"):
        (tmp_path / folder).mkdir()
    for name in ("Makefile", "scripts/make_venv.sh", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / name)
    for tool in ("make", "sh", "cp", "mkdir", "rm", "sed", "touch"):
        (tmp_path / "bin" / tool).symlink_to(shutil.which(tool))
    return tmp_path


def install(checkout, pythons):
    for name, facts in pythons.items():
        (path := checkout / "bin" / name).write_text(FAKE.format(facts=facts))
        path.chmod(0o755)


def make(checkout, *arguments):
    environment = {"PATH": str(checkout / "bin")}
    return subprocess.run(
        ["make", *arguments], cwd=checkout, env=environment, capture_output=True, text=True
    )


def refusal(checkout, *arguments):
    (checkout / "calls").unlink(missing_ok=True)
    ran = make(checkout, "run", *arguments)
    assert ran.returncode != 0
    assert not (checkout / "calls").exists()
    (line,) = (x for x in (ran.stdout + ran.stderr).splitlines() if not x.startswith("make:"))
    return line


@pytest.mark.parametrize(
    ("pythons", "chosen"),
    [
        ({"python3.13": f"3.13 {LINUX}", "python3.11": f"3.11 {LINUX}"}, "python3.11"),
        ({"python3": f"3.15 {LINUX}", "python3.12": f"3.12 {LINUX}"}, "python3.12"),
        ({"python3": f"3.9 {LINUX}", "python": "3.14 Linux aarch64 2.28"}, "python"),
        ({"python3.11": "3.11 Darwin x86_64 14.0", "python3": "3.13 Darwin arm64 14.0"}, "python3"),
        ({"python3": "3.12 Darwin arm64 26.1"}, "python3"),
    ],
)
def test_it_installs_once_with_a_python_that_works(checkout, pythons, chosen):
    install(checkout, pythons)
    assert [make(checkout, "run").returncode for _ in range(2)] == [0, 0]
    calls = ["-m pip install -r requirements.txt", "-m pip install --no-deps --editable ."]
    expected = [f"{pythons[chosen]} {call}" for call in (*calls, "app", "app")]
    assert (checkout / "calls").read_text().splitlines() == expected


@pytest.mark.parametrize(
    ("pythons", "cause"),
    [
        ({}, "needs Python 3.11 to 3.14"),
        ({"python3": f"3.15 {LINUX}", "python": f"3.10 {LINUX}"}, "needs Python 3.11 to 3.14"),
        ({"python3.11": "3.11 Darwin x86_64 15.1"}, "Intel Macs"),
        ({"python3": "3.9 Darwin x86_64 15.1"}, "Intel Macs"),
        ({"python3": "3.9 Darwin arm64 15.1", "python": "3.11 Darwin x86_64 15.1"}, "3.11 to 3.14"),
        ({"python3.12": "3.12 Darwin arm64 13.6.1"}, "macOS 14 or newer, and this is macOS 13.6.1"),
        ({"python3.11": "3.11 Linux x86_64 2.17"}, "glibc 2.28"),
        ({"python3.11": "3.11 Linux x86_64"}, "glibc 2.28"),
        ({"python3.11": "3.11 Linux armv7l 2.36"}, "x86-64 or 64-bit Arm"),
    ],
)
def test_it_says_in_one_line_why_it_cannot_install(checkout, pythons, cause):
    install(checkout, pythons)
    assert cause in refusal(checkout)
    assert not (checkout / ".venv").exists()


def test_a_python_that_is_named_is_the_only_one_tried(checkout):
    install(
        checkout, {"python3.11": f"3.11 {LINUX}", "old": f"3.10 {LINUX}", "my py": f"3.13 {LINUX}"}
    )
    assert "needs Python 3.11" in refusal(checkout, "PYTHON=old")
    assert make(checkout, "run", "PYTHON=my py").returncode == 0
    assert (checkout / "calls").read_text().startswith("3.13")


def test_a_stale_venv_is_named_and_left_alone(checkout):
    install(checkout, {"python3.11": f"3.11 {LINUX}"})
    assert make(checkout, "run").returncode == 0
    (python := checkout / ".venv/bin/python").write_text(FAKE.format(facts=f"3.15 {LINUX}"))
    assert "Delete the folder .venv" in refusal(checkout)
    python.unlink()
    assert "Delete the folder .venv" in refusal(checkout)
    assert (checkout / ".venv/installed").exists()


def test_a_real_venv_is_accepted_until_it_moves(checkout, tmp_path_factory):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", checkout / ".venv"], check=True)
    ran = make(checkout, "venv")
    assert (ran.returncode, ran.stderr) == (0, "")
    assert "has moved" in refusal(checkout.rename(tmp_path_factory.mktemp("new") / "place"))

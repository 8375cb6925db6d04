"""Running a peer in an environment of its own, which uv makes and keeps in its cache."""

import json
import pickle
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sklearn


@dataclass(frozen=True)
class Peer:
    """Its `script` reads a pickled task of plain values, and writes an answer for each row."""

    name: str
    script: str
    python: str
    packages: tuple[str, ...]

    def why_missing(self) -> str:
        run = self._run("-c", "")
        return " ".join(run.stderr.split())[:300] if run.returncode else ""

    def answers(self, task: dict[str, Any]) -> list[dict[str, Any]]:
        with TemporaryDirectory() as folder:
            given, taken = Path(folder, "task.pickle"), Path(folder, "answers.json")
            given.write_bytes(pickle.dumps(task))
            run = self._run(str(Path(__file__).with_name(self.script)), str(given), str(taken))
            if run.returncode:
                raise RuntimeError(f"{self.name} failed:\n{run.stderr}")
            return json.loads(taken.read_text())

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        # The same scikit-learn on both sides, so that a pickled model means the same.
        packages = [f"--with={x}" for x in (*self.packages, f"scikit-learn=={sklearn.__version__}")]
        uv = [sys.executable, "-m", "uv", "run", "--isolated", "--no-project", "--quiet"]
        command = [*uv, f"--python={self.python}", *packages, "python", "-I", *arguments]
        # Away from the repository, whose settings for uv are meant for its own packages.
        with TemporaryDirectory() as folder:
            return subprocess.run(command, cwd=folder, capture_output=True, text=True)


OCEAN = Peer("OCEAN", "ask_ocean.py", "3.12", ("oceanpy==2.0.7",))
REACHML = Peer("reachml", "ask_reachml.py", "3.11", ("reachml==0.2.0a1",))

"""Finished rows of a long run, kept as lines of JSON so that the run can resume."""

import json
from pathlib import Path

from ceils_core.errors import InputError

FORMAT = 1
HEADER = json.dumps({"ceils_checkpoint": FORMAT}).encode()


class Checkpoint(dict[str, list[float]]):
    """Each line holds one counterfactual, under a key that covers all it depends on."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            lines = path.read_bytes().splitlines() if path.exists() else []
        except OSError as error:
            raise InputError(f"Can't read {path}: {error.strerror}.") from error
        if not lines:
            self._append(HEADER)
        elif lines[0] != HEADER:
            raise InputError(
                f"{path} is not a checkpoint of format {FORMAT}. Name another file to keep one in."
            )
        for line in lines[1:]:
            try:
                key, values = json.loads(line)
            except (TypeError, ValueError):
                continue  # Cut short when a run was stopped, so that row is done again.
            super().__setitem__(key, values)

    def __setitem__(self, key: str, values: list[float]) -> None:
        super().__setitem__(key, values)
        self._append(b"\n" + json.dumps([key, values]).encode())

    def _append(self, text: bytes) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(text)
        except OSError as error:
            raise InputError(f"Can't write {self.path}: {error.strerror}.") from error

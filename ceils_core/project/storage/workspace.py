"""The folder where work is kept as it happens, with a folder of its own for each project.

Parts are written first, under new names, and the manifest is swapped last. So a save that is cut
short leaves the last good project, and an edit never writes the table again.
"""

import contextlib
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import platformdirs
from filelock import FileLock

from ceils_core.errors import InputError
from ceils_core.fingerprint import fingerprint
from ceils_core.project.project import Project
from ceils_core.project.storage import schema
from ceils_core.project.storage.serialization import (
    MANIFEST,
    deserialize,
    read_manifest,
    reporting_damage,
    serialize,
)
from ceils_core.table.io.atomic import write_atomically

KEY = re.compile(r"[a-z]+-[0-9a-f]{16}")


class ConflictError(Exception):
    """The project was changed or deleted elsewhere since it was last seen."""


@dataclass(frozen=True)
class Entry:
    """`fault` says why the project can't be opened, if that shows from its manifest."""

    key: str
    name: str
    saved: datetime
    summary: str
    fault: str = ""


def new_key(prefix: str = "project") -> str:
    return f"{prefix}-{secrets.token_hex(8)}"


class Workspace:
    """A project's revision stands for all that the user chose, and is None if it isn't here."""

    def __init__(self, folder: Path | None = None) -> None:
        usual = os.environ.get("CEILS_WORKSPACE") or platformdirs.user_data_dir("ceils-studio")
        self.folder = Path(folder or usual).expanduser()

    def save(self, key: str, project: Project, last_seen: str | None) -> str:
        manifest, parts = serialize(project, with_originals=True)
        folder = self._folder(key)
        with self.locked():
            if self.revision(key) != last_seen:
                raise ConflictError(key)
            folder.mkdir(exist_ok=True)
            for name, make in parts.items():
                if not (folder / name).exists():
                    write_atomically(folder / name, make())
            write_atomically(folder / MANIFEST, manifest.model_dump_json(indent=1).encode())
            for path in folder.iterdir():
                if path.name not in (MANIFEST, *parts):
                    path.unlink()
        return _revision(manifest)

    def open(self, key: str) -> tuple[Project, str]:
        folder = self._folder(key)
        with self.locked():
            if not (folder / MANIFEST).exists():
                raise InputError("That project is not in the workspace. It may have been deleted.")
            with reporting_damage("That project"):
                manifest = read_manifest((folder / MANIFEST).read_bytes())
                project = deserialize(manifest, lambda part: (folder / part).read_bytes())
        return project, _revision(manifest)

    def revision(self, key: str) -> str | None:
        try:
            return _revision(read_manifest((self._folder(key) / MANIFEST).read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except Exception:
            return "unreadable"

    def recent(self) -> list[Entry]:
        entries = []
        for path in self.folder.glob(f"*/{MANIFEST}"):
            if KEY.fullmatch(path.parent.name):
                with contextlib.suppress(FileNotFoundError):  # Deleted just now, in another tab.
                    entries.append(_entry(path))
        return sorted(entries, key=lambda entry: entry.saved, reverse=True)

    def delete(self, key: str) -> None:
        with self.locked(), contextlib.suppress(FileNotFoundError):
            (self._folder(key) / MANIFEST).unlink()
            shutil.rmtree(self._folder(key))

    def _folder(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise InputError("That link names no project.")
        return self.folder / key

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock"):
                yield
        except OSError as error:
            raise InputError(f"Can't use the workspace {self.folder}: {error.strerror}.") from error


def same_choices(one: Project, other: Project) -> bool:
    return _revision(serialize(one)[0]) == _revision(serialize(other)[0])


def _revision(manifest: schema.Manifest) -> str:
    return fingerprint(manifest.model_dump_json(exclude={"trained"}))


def _entry(path: Path) -> Entry:
    key, saved = path.parent.name, datetime.fromtimestamp(path.stat().st_mtime)
    try:
        with reporting_damage("It"):
            settings = read_manifest(path.read_bytes()).settings
    except InputError as error:
        return Entry(key, key, saved, "", str(error))
    return Entry(
        key, settings.name, saved, f"{settings.target} from {len(settings.features)} features"
    )

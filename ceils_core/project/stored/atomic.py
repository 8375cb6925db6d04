"""Writing a file so that, whenever the process dies, it is either the old one or the new."""

import contextlib
import os
import uuid
from pathlib import Path

from ceils_core.errors import InputError


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()

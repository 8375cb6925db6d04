"""Running a compiled reader in a process of its own, which a damaged file may crash or exhaust."""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ceils_core.errors import InputError
from ceils_core.table.io import limits

SCRIPT = Path(__file__).with_name("isolated_readers.py")


def run_isolated(reader: str, content: bytes, name: str, **options: Any) -> Any:
    """What the function of that name in `isolated_readers` returns."""
    megabytes = len(content) / 2**20
    memory = int(limits.READER_BYTES + limits.READER_BYTES_A_MB * megabytes)
    seconds = limits.READER_SECONDS + limits.READER_SECONDS_A_MB * megabytes
    # -P keeps this folder's numbers.py from hiding Python's own.
    command = [sys.executable, "-P", str(SCRIPT), reader, str(memory), json.dumps(options)]
    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # Each thread would reserve memory.
    try:
        run = subprocess.run(
            command, input=content, capture_output=True, timeout=seconds, env=settings, check=True
        )
    except subprocess.SubprocessError as error:
        raise InputError(
            f"{name} is damaged, or takes more than the limit of {memory // 2**20:,} MB or "
            f"{seconds:.0f} seconds to read. Delete any stray cells, or save the table as CSV."
        ) from error
    return json.loads(run.stdout)

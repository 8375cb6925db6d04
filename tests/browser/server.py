"""A real server on loopback. CEILS_COMMAND names another installation's `ceils` to test."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serve(folder, *flags, port=None, **environment):
    """Gives the address. The workspace is `folder / "work"`, and the server is killed outright."""
    port = port or free_port()
    command = os.environ.get("CEILS_COMMAND") or Path(sys.executable).with_name("ceils")
    process = subprocess.Popen(
        [command, "app", "--port", str(port), "--workspace", "work", *flags],
        cwd=folder,
        env=os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | environment,
    )
    try:
        for _ in range(600):
            with socket.socket() as client:
                if process.poll() is not None or client.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()

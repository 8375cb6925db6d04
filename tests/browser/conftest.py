"""A real server on loopback and the system's Chromium.

CEILS_COMMAND names another installation's `ceils` to test. CHROMIUM names the browser.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.user import User

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = os.environ.get("CEILS_COMMAND") or Path(sys.executable).with_name("ceils")
    folder = tmp_path_factory.mktemp("server")
    environment = os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(
        [command, "app", "--port", str(port), "--workspace", "work"], cwd=folder, env=environment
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


@pytest.fixture
def user(browser, server):
    context = browser.new_context(viewport={"width": 1440, "height": 1100}, has_touch=True)
    context.set_default_timeout(60_000)
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    page = context.new_page()
    page.goto(server)
    yield User(page)
    context.close()
    assert [url for url in requests if url.startswith("http") and not url.startswith(server)] == []

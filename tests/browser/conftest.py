"""A real server on loopback and the system's Chromium, or the browser that CHROMIUM names."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.server import serve
from tests.browser.user import User

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serve(tmp_path_factory.mktemp("server")) as address:
        yield address


@pytest.fixture
def user(browser, server):
    context = browser.new_context(viewport={"width": 1440, "height": 1100}, has_touch=True)
    context.set_default_timeout(120_000)
    requests = []
    context.on("request", lambda request: requests.append(request.url))
    page = context.new_page()
    page.goto(server)
    yield User(page)
    context.close()
    assert [url for url in requests if url.startswith("http") and not url.startswith(server)] == []

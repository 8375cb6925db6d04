import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from ceils_core.project.storage.workspace import Workspace
from tests.browser.server import serve
from tests.browser.user import User
from tests.people import KEY, PAGES, PASSWORD, bank, give_link

PRIVATE = re.compile(rb"Confidential|P\d{3}\b|not for the person|:material/account_tree:")


@pytest.fixture(scope="module")
def workspace_in_use(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("protected") / "work")
    workspace.save(KEY, bank()[0], None)
    return workspace


@pytest.fixture(scope="module")
def address(workspace_in_use):
    with serve(workspace_in_use.folder.parent, CEILS_PASSWORD=PASSWORD) as address:
        yield address


@pytest.fixture
def stranger(browser):
    """Opens an address in a browser of its own. `received` is all that the server sent it."""
    contexts = []

    def visit(address, width=1440):
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}))
        user = User(contexts[-1].new_page())
        user.received = []
        user.page.on("websocket", lambda x: x.on("framereceived", user.received.append))
        user.page.goto(address)
        return user

    yield visit
    for context in contexts:
        context.close()


def downloaded(user, button):
    with user.page.expect_download() as download:
        user.press(button)
    return Path(download.value.path()).read_text("utf-8")


def test_a_first_request_straight_to_each_page_shows_none_of_it(address, stranger):
    """Left to itself, Streamlit would answer a new server's first request from pages/."""
    user = stranger("about:blank")
    for page in PAGES:
        user.received.clear()
        user.page.goto(f"{address}/{'' if page == 'start' else page}?id={KEY}")
        expect(user.page.get_by_label("Password", exact=True)).to_be_visible()
        assert user.page.get_by_role("heading").all_inner_texts() == ["Sign in"]
        assert b"Password" in b"".join(user.received)
        assert not PRIVATE.search(b"".join(user.received))


def test_signing_in_leads_to_the_page_and_lasts_until_signing_out(address, stranger):
    user = stranger(f"{address}/rules?id={KEY}")
    user.sign_in(PASSWORD)
    user.arrive("Rules")
    assert PRIVATE.search(b"".join(user.received))
    assert "ceils" not in user.page.evaluate("document.cookie")
    user.page.reload()
    user.arrive("Rules")
    expect(user.page.get_by_text("Confidential table")).to_be_visible()
    for page, words in {"Explain": "The plan", "Cohort": "have a plan"}.items():
        user.go(page)
        user.press("Export")
        assert words in downloaded(user, "Report")
        user.page.keyboard.press("Escape")
    cookies = user.page.context.cookies()
    user.go("Sign out")
    user.page.context.add_cookies(cookies)
    user.page.goto(f"{address}/rules?id={KEY}")
    user.arrive("Sign in")


def test_a_person_on_a_phone_has_their_say_until_the_link_is_revoked(
    address, stranger, workspace_in_use
):
    token = give_link(workspace=workspace_in_use).token
    person = stranger(f"{address}/data?id={KEY}&person={token}", width=390)
    person.arrive("Your decision")
    plan = person.page.locator(".card.plan").first
    expect(plan).to_contain_text("Raise income")
    person.page.get_by_text("Say what is hard for you").click()
    marks = person.page.get_by_role("radiogroup", name="income")
    marks.get_by_role("radio", name="Impossible").click()
    expect(plan).not_to_contain_text("income")
    person.page.reload()
    expect(person.page.get_by_text("You marked income as impossible.")).to_be_visible()
    assert "You marked it impossible" in downloaded(person, "Save a copy")
    assert person.page.get_by_test_id("stMain").evaluate("x => x.scrollWidth <= x.clientWidth")
    assert not PRIVATE.search(b"".join(person.received))

    analyst = stranger(f"{address}/share")
    analyst.sign_in(PASSWORD)
    expect(analyst.page.locator("code")).to_have_text(f"{address}/?person={token}")
    analyst.press("Revoke")
    analyst.press("Revoke it")
    person.arrive("Sorry, this link doesn't work")
    expect(person.page.locator(".card")).to_have_count(0)

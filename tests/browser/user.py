"""What a person does on the dashboard, in their terms."""

import re

from playwright.sync_api import expect

IDLE = '[data-testid="stApp"][data-test-script-state="notRunning"]'


class User:
    def __init__(self, page):
        self.page = page

    def wait(self):
        """Until the app has been idle twice in a row: a rerun takes a moment to start."""
        for _ in range(2):
            self.page.wait_for_timeout(200)
            self.page.wait_for_selector(IDLE)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def arrive(self, title):
        expect(self.page.get_by_role("heading", name=title, exact=True)).to_be_visible()
        self.wait()

    def go(self, title):
        self.page.get_by_role("link", name=re.compile(f"^(\\w+ )?{title}$")).first.click()
        self.arrive(title)

    def press(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.wait()

    def upload(self, path):
        self.page.locator("input[type=file]").set_input_files(path)
        self.arrive("Data")

    def choose(self, label, *options):
        for option in options:
            box = self.page.get_by_role("combobox", name=re.compile(f"{re.escape(label)}$"))
            box.click()
            box.fill(option)
            self.page.get_by_role("option", name=option, exact=True).click()
            self.page.keyboard.press("Escape")
            self.wait()

    def keep_features(self, *names):
        self.page.locator(".st-key-features").get_by_role("button", name="Clear all").click()
        self.wait()
        self.choose("Columns that the model sees", *names)

    def enter(self, label, text):
        box = self.page.get_by_label(label, exact=True)
        box.fill(text)
        box.press("Enter")
        self.wait()

    def set_rule(self, feature, rule):
        group = self.page.get_by_role("radiogroup", name=f"Rule for {feature}", exact=True)
        group.get_by_role("radio", name=rule).click()
        self.wait()

    @property
    def sentence(self):
        return self.page.locator(".plan-sentence")

    def plan_table(self):
        """Each feature's factual, action, knock-on and counterfactual."""
        rows = self.page.locator(".plan-table tbody tr").all_inner_texts()
        return {name: cells for name, *cells in (row.split("\t") for row in rows)}

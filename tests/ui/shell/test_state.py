import pytest

from tests.dashboard import (
    go,
    labelled,
    open_sample,
    plan_table,
    sentence,
    start,
    upload,
)
from tests.helpers import fitted_sample

PAGES = ["data", "graph", "rules", "model", "explain", "cohort", "compare"]


@pytest.mark.parametrize("page", PAGES)
def test_a_page_without_data_links_to_start(page):
    app = go(start(), page)
    assert "no data yet" in app.info[0].value
    assert app.page_link[0].value == "Go to Start"


def test_an_upload_needs_its_rules_confirmed_and_so_does_a_new_feature():
    app = upload(fitted_sample("german")[0].data)
    app.multiselect(key="features").unselect("amount").run()
    for page in ("explain", "cohort"):
        assert go(app, page).page_link[0].value == "Go to Rules"
    assert go(app, "rules").segmented_control(key="mode gender").value == "immutable"
    labelled(app.button, "Confirm").click().run()
    assert list(plan_table(app)) == ["age", "gender", "duration"]
    go(app, "data").multiselect(key="features").select("amount").run()
    assert go(app, "explain").page_link[0].value == "Go to Rules"


def test_a_margin_that_cannot_be_met_is_taken_back():
    app = open_sample("german", "explain")
    app.number_input(key="margin").set_value(0.4).run()
    assert "margin is back at 0" in app.warning[0].value
    assert "goes from" in sentence(app)

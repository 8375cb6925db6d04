import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from ceils_core.samples.catalogue import FOLDER
from tests import libraries
from tests.full_project import messy_table
from tests.helpers import AWKWARD_NAMES, awkward_table, needs_alibi


def test_a_sample_in_one_click(user):
    user.press("Open Loans")
    expect(user.sentence).to_contain_text(
        re.compile(r"score goes from \d+% to (just over )?[\d.]+%")
    )
    expect(user.page.locator(".js-plotly-plot").first).to_be_visible()
    assert len(user.plan_table()) == 8
    expect(user.page.locator(".edge.lit").first).to_be_attached()
    # The two pages share their widgets' keys, and each must show the rules on arrival.
    user.go("Rules")
    expect(user.page.get_by_role("radio", name="Follows only", checked=True)).to_have_count(1)


def test_the_threshold_keeps_the_keyboard_through_each_refit(user):
    user.press("Open German")
    user.arrive("Explain")
    user.go("Model")
    user.page.get_by_role("slider").focus()
    for presses in (1, 1, 8):
        for _ in range(presses):
            user.page.keyboard.press("ArrowLeft")
        user.wait()
    user.go("Explain")
    expect(user.page.get_by_text("A yes needs over 60%")).to_be_visible()


def test_awkward_names_are_shown_as_typed(user, tmp_path):
    names = [*AWKWARD_NAMES, ":smile: www.x.org a -> b :material/home: **c** %{d} \\N"]
    table = awkward_table()
    table.insert(8, names[-1], table["r_1"] % 5)
    table.to_csv(tmp_path / "names.csv", index=False)
    user.upload(tmp_path / "names.csv")
    user.allow("<b>x</b>")
    user.go("Rules")
    labels = user.page.locator("[class*=st-key-rule-row] strong").all_inner_texts()
    assert [label.replace("\u2060", "") for label in labels] == names
    user.press("Confirm the rules")
    user.arrive("Explain")
    assert list(user.plan_table()) == names
    user.go("Cohort")
    ticks = user.page.locator(".js-plotly-plot").first.locator(".ytick")
    expect(ticks.first).to_be_visible()
    assert {"<b>x</b>"} <= set(ticks.all_text_contents()) <= set(names)


def test_a_wide_table_is_set_up_in_one_review(user):
    page = user.page
    user.upload(FOLDER / "credit" / "table.csv")
    expect(page.get_by_text("months since last missed payment · -7")).to_be_visible()
    user.allow("standing order into that account")
    user.allow("has a savings account with us")
    user.press("Accept")
    user.arrive("Graph")
    user.go("Explain")
    expect(user.sentence).to_contain_text("score goes from")
    plan = user.plan_table()
    assert plan["region of residence"][1:3] == plan["number of open credit cards"][1:3] == ["·"] * 2


def test_quick_edits_of_the_features_all_count(user):
    user.upload(FOLDER / "german" / "table.csv")
    for name in ("duration", "amount"):
        user.page.get_by_role("button", name=f"Remove {name}").click()
    user.wait()
    kept = user.page.locator("[class*=st-key-features]").get_by_role("button", name="Remove ")
    assert kept.evaluate_all("all => all.map(x => x.ariaLabel)") == ["Remove age", "Remove gender"]


@needs_alibi
def test_proto_runs_in_the_background_and_can_be_cancelled(user):
    page = user.page
    user.press("Open Synthetic")
    user.go("Compare")
    user.press("Proto + CEILS")
    user.enter("Denied rows", "1")
    user.press("Run Proto")
    user.go("Explain")
    expect(user.sentence).to_contain_text("Raise X1")
    user.go("Compare")
    expect(page.locator(".metrics")).to_contain_text("Proto + CEILS", timeout=300_000)

    user.enter("Denied rows", "50")
    user.press("Resume Proto")
    expect(page.get_by_text("of 50 searches done")).to_be_visible()
    user.press("Cancel")
    expect(page.get_by_role("button", name="Resume Proto")).to_be_visible()


def test_work_survives_a_refresh_and_travels_as_a_file(user, tmp_path):
    page = user.page
    user.press("Open Synthetic")
    user.arrive("Explain")
    user.go("Start")
    messy = "Applicants\n\n" + messy_table().to_csv(index=False, sep=";", decimal=",")
    (tmp_path / "march.csv").write_bytes(messy.encode("utf-16"))
    user.upload(tmp_path / "march.csv")
    page.reload()
    user.press("Make them blanks")
    user.go("Rules")
    user.set_rule("debt", "Fixed")
    page.reload()
    user.press("Confirm the rules")
    user.arrive("Explain")
    plan = user.plan_table()
    assert plan["debt"][1] == "·"

    user.press("Export")
    with page.expect_download() as download:
        user.press("Project file")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    page.keyboard.press("Escape")
    user.go("Start")
    page.locator("input[type=file]").last.set_input_files(tmp_path / "march.ceils")
    user.arrive("Explain")
    assert user.plan_table() == plan

    user.go("Start")
    user.press("Open Synthetic")
    user.arrive("Explain")
    while "synthetic" in page.url:
        page.go_back()
        user.wait()
    user.go("Explain")
    assert user.plan_table() == plan


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_boosters_file_goes_from_upload_to_a_plan(user, tmp_path, library):
    made, data = libraries.made(f"{library} file"), libraries.table(2).dropna()
    data.to_csv(tmp_path / "table.csv", index=False)
    (tmp_path / "model").write_bytes(made.model.content)
    user.upload(tmp_path / "table.csv")
    user.go("Model")
    user.press("Your own")
    user.page.get_by_role("dialog").locator("input[type=file]").set_input_files(tmp_path / "model")
    chances = made.chances(data)[:, 1]
    for chance in chances[:5]:
        expect(user.page.get_by_role("cell", name=f"{chance:.6f}").first).to_be_visible()
    user.press("Logistic")
    user.press("Your own")
    user.go("Rules")
    user.press("Confirm the rules")
    user.arrive("Explain")
    shown = pd.DataFrame(user.plan_table()).iloc[[0, -1]].replace("−", "-", regex=True)
    before, after = made.chances(shown.astype(data.dtypes.drop("grade")))[:, 1]
    assert after > 0.5
    expect(user.sentence).to_contain_text(f"goes from {before:.0%} to {after * 100:.0f}")

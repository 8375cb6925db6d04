"""Each page, driven through the real entry point."""

import re
import subprocess
import sys

import numpy as np
import pytest

from ceils_core import AtMost, Rule
from ceils_core.samples.catalogue import SAMPLES
from ceils_ui.shell.paths import SITE
from tests.dashboard import (
    charts,
    decoded,
    go,
    labelled,
    open_sample,
    plan_table,
    sentence,
    start,
    unescaped,
    upload,
)
from tests.helpers import AWKWARD_NAMES, awkward_table, fitted_sample

PAGES = ["data", "graph", "rules", "model", "explain", "cohort", "compare"]


def test_the_start_page_does_not_import_tensorflow():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest;"
        f"app = AppTest.from_file({str(SITE / 'app.py')!r}, default_timeout=60).run();"
        "print(len(app.button), 'tensorflow' in sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert printed.stdout.split() == ["7", "False"]


@pytest.mark.parametrize("name", SAMPLES)
def test_one_click_on_a_sample_lands_on_a_plan(name):
    app = start().button(key=f"open {name}").click().run()
    assert re.fullmatch(r"(Raise|Lower|Change|Wait) .* goes from .* to .*\.", sentence(app))
    assert app.session_state["row"] in fitted_sample(name)[2].index
    assert len(charts(app)) == 1
    assert len(charts(go(app, "model"))) == 3


@pytest.mark.parametrize("page", PAGES)
def test_a_page_without_data_links_to_start(page):
    app = go(start(), page)
    assert "no data yet" in app.info[0].value
    assert app.page_link[0].value == "Go to Start"


def test_a_bad_upload_is_explained():
    app = start()
    app.file_uploader[0].upload("mine.csv", b"a,b\n1,2,3\n").run()
    assert "Line 2 of mine.csv has 3 cells" in unescaped(app.error[0])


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


def test_data_corrects_kinds_and_the_goal():
    app = open_sample("loans", "data")
    assert "applicant" not in app.multiselect(key="features").options
    app.selectbox(key="kind rating").select("ordered").run()
    app.button(key="level 1 of rating").click().run()
    assert app.session_state["project"].columns["rating"].order[:3] == [2, 1, 3]
    assert app.session_state["project"].unconfirmed == ["rating"]

    app.selectbox(key="kind gender").select("number").run()
    assert "'gender' can't be read as numbers" in unescaped(app.error[0])
    assert app.selectbox(key="kind gender").value == "unordered"

    app.selectbox(key="target").select("income").run()
    labelled(app.selectbox, "Should be").select("at most").run()
    app.number_input(key="bound").set_value(30_000).run()
    assert app.session_state["project"].desired == AtMost(30_000)
    assert "income" not in app.session_state["project"].features
    app.selectbox(key="target").select("decision").run()
    assert app.session_state["project"].features == fitted_sample("loans")[0].features


def test_rows_with_blanks_are_counted_and_skipped_by_name():
    data = fitted_sample("german")[0].data
    app = upload(data.assign(amount=data["amount"].mask(data.index < 7)))
    assert "leaves out 7 rows" in app.info[0].value
    assert "7 rows that have blanks in amount (7)" in unescaped(go(app, "model").info[0])
    labelled(go(app, "rules").button, "Confirm").click().run()
    go(app, "explain").segmented_control(key="row source").set_value("All rows").run()
    app.text_input(key="row search").set_value("3").run()
    assert "'amount' is blank" in unescaped(app.warning[0])
    assert plan_table(app)["amount"] == ["blank", "·", "·", "blank"]


def test_rules_are_saved_and_a_backwards_range_is_undone():
    app = open_sample("loans", "rules")
    app.segmented_control(key="mode income").set_value("increase_only").run()
    app.number_input(key="maximum income").set_value(50_000).run()
    app.number_input(key="effort income").set_value(2).run()
    app.toggle(key="bind_value income").set_value(True).run()
    app.number_input(key="minimum income").set_value(60_000).run()
    assert "'income' has its minimum" in unescaped(app.error[0])
    expected = Rule("increase_only", maximum=50_000, effort=2, bind_value=True)
    assert app.session_state["project"].rules["income"] == expected


def test_the_threshold_sets_how_many_are_denied():
    project, explainer, _ = fitted_sample("german")
    app = open_sample("german", "model")
    app.slider(key="threshold").set_value(80).run()
    denied = (explainer.score(project.data) <= 0.8).sum()
    assert any(f"denies **{denied}** of 1,000" in text.value for text in app.markdown)
    assert labelled(app.metric, "Majority").value == "70.0%"


def test_a_model_no_better_than_the_baseline_gets_a_warning():
    assert not open_sample("loans", "model").warning
    data = fitted_sample("german")[0].data
    app = go(upload(data.assign(risk=np.where(data.index % 5, "good", "bad"))), "model")
    assert "no better than the baseline" in app.warning[0].value


def test_every_mechanism_can_be_inspected():
    app = open_sample("adult", "model")
    for name in app.selectbox(key="mechanism").options:
        app.selectbox(key="mechanism").select(name).run()
        assert name in charts(app)[1]["layout"]["yaxis"]["title"]["text"]


def test_explain_shows_the_plan_that_python_gives_and_follows_the_rules():
    project, explainer, _ = fitted_sample("loans")
    app = open_sample("loans", "explain")
    app.selectbox(key="mode age").select("immutable").run()
    app.text_input(key="row search").set_value("l0002").run()
    result = explainer.explain(project.data[1:2], project.active_rules | {"age": "immutable"})
    before, after = result.factual.iloc[0], result.counterfactual.iloc[0]
    assert sentence(app).startswith(f"Raise income by {result.action['income'].item():,.0f}")
    assert f"rating then improves from {before['rating']} to {after['rating']}" in sentence(app)
    assert plan_table(app)["income"][::3] == [f"{before['income']:,}", f"{after['income']:,}"]

    for name in ("income", "seniority", "amount", "instalments"):
        app.selectbox(key=f"mode {name}").select("immutable").run()
    assert sentence(app).startswith("No plan exists")
    app.segmented_control(key="side panel").set_value("What if").run()
    assert sentence(app).startswith("With no action, your score stays at")


def test_a_typed_row():
    app = open_sample("law", "explain")
    app.segmented_control(key="row source").set_value("New row").run()
    labelled(app.number_input, "LSAT").set_value(48).run()
    labelled(app.number_input, "GPA").set_value(4).run()
    assert "already says yes" in sentence(app)
    labelled(app.number_input, "LSAT").set_value(20).run()
    assert plan_table(app)["LSAT"][0] == "20"
    assert sentence(app).startswith("Raise LSAT by")


def test_a_what_if_is_never_stale():
    project, explainer, _ = fitted_sample("adult")
    app = open_sample("adult", "explain")

    def check_score():
        shown = {name: cells[-1] for name, cells in plan_table(app).items()}
        row = project.data.head(1).assign(**shown)
        percent = re.search(r"([\d.]+)%\. The model", sentence(app))[1]
        assert float(percent) == pytest.approx(100 * explainer.score(row).item(), abs=0.5)

    def set_job():
        jobs = labelled(app.selectbox, "occupation")
        jobs.select_index(jobs.options.index("farming-fishing")).run()
        assert plan_table(app)["occupation"][-1] == "farming-fishing"
        check_score()

    app.segmented_control(key="side panel").set_value("What if").run()
    set_job()
    labelled(app.button, "Next").click().run()
    assert plan_table(app)["occupation"][1] != "→ farming-fishing"
    check_score()
    set_job()
    app.session_state["project"] = project.with_rule("occupation", Rule("immutable"))
    assert plan_table(app.run())["occupation"][1:3] == ["·", "·"]
    check_score()


def test_a_margin_that_cannot_be_met_is_taken_back():
    app = open_sample("german", "explain")
    app.number_input(key="margin").set_value(0.4).run()
    assert "margin is back at 0" in app.warning[0].value
    assert "goes from" in sentence(app)


def test_cohort_counts_filters_and_plots():
    project, explainer, denied = fitted_sample("german")
    app = open_sample("german", "cohort")
    assert labelled(app.metric, "Denied").value == str(len(denied))
    app.multiselect(key="filters").select("gender").run()
    app.multiselect(key="filter on gender").select("female").run()
    result = explainer.explain(denied[denied["gender"] == "female"], project.active_rules)
    assert labelled(app.metric, "With a plan").value == str((result.status == "found").sum())
    assert labelled(app.metric, "Median cost").value == f"{result.cost.median():.3g}"
    acted_on = (result.action["duration"].fillna(0) != 0).sum()
    assert any(sum(decoded(chart["data"][0]["y"])) == acted_on > 0 for chart in charts(app)[2:])


def test_a_cohort_with_no_plans_or_no_denied_rows():
    frozen = dict.fromkeys(fitted_sample("german")[0].features, Rule("immutable"))
    assert labelled(open_sample("german", "cohort", rules=frozen).metric, "Share").value == "100%"
    assert "denies no one" in open_sample("german", "cohort", threshold=0.01).info[0].value


def test_awkward_names_reach_every_page_as_text():
    app = upload(awkward_table())
    app.selectbox(key="label y").select("*yes*").run()
    go(app, "graph").multiselect(key="causes $a$").select("<b>x</b>").run()
    labelled(go(app, "rules").button, "Confirm").click().run()
    assert list(plan_table(app)) == AWKWARD_NAMES
    axes = charts(go(app, "model"))[1]["layout"]
    assert axes["xaxis"]["title"]["text"] == "&lt;b&gt;x&lt;/b&gt;"
    assert axes["yaxis"]["title"]["text"] == "&#36;a&#36;"
    assert "&lt;b&gt;x&lt;/b&gt;" in charts(go(app, "cohort"))[0]["layout"]["yaxis"]["ticktext"]

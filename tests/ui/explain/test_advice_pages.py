"""Alternatives, the way out, robustness and fairness, as the dashboard shows them."""

import pandas as pd
import pytest

import ceils_core as ceils
from ceils_core import Rule
from ceils_core.analysis.usage import is_change
from ceils_ui.cohort.fairness import verdict
from tests.dashboard import charts, labelled, open_sample, plain, plan_table, run_snippet, sentence
from tests.helpers import fitted_sample, known

FIXED = Rule("immutable")


def explain_second_applicant(**changes):
    app = open_sample("loans", "explain", **changes)
    return app.text_input(key="row search").set_value("l0002").run()


def acted_on(app):
    return {name for name, cells in plan_table(app).items() if cells[1] != "·"}


def page_text(app):
    return " ".join(plain(html.value) for html in app.html)


def test_each_alternative_can_be_chosen_and_capped():
    project, explainer, _ = fitted_sample("loans")
    ways = is_change(explainer.alternatives(project.data[1:2], project.active_rules).action)
    app = explain_second_applicant()
    assert len(labelled(app.button_group, "Ways to a yes").options) == len(ways) > 2
    for line in reversed(range(len(ways))):
        labelled(app.button_group, "Ways to a yes").set_value(line).run()
        assert acted_on(app) == set(ways.columns[ways.iloc[line]])
    assert len(acted_on(app.selectbox(key="max_actions").select(1).run())) == 1


def test_a_safer_plan_is_shown_until_another_way_is_chosen():
    project, explainer, _ = fitted_sample("loans")
    row, rules = project.data[1:2], project.active_rules
    app = explain_second_applicant()
    cheapest = plan_table(app)
    for holds in (None, 0.95):
        app.button_group(key="holds").set_value(holds).run()
        plan = explainer.explain(row, rules, holds=holds)
        share = explainer.robustness(row, plan.action, rules)["holds"].item()
        assert (share >= 0.95) == bool(holds)
        assert plan_table(app)["income"][-1] == f"{plan.counterfactual['income'].item():,}"
        title = next(x.label for x in [*app.expander, *app.status] if "Will it hold" in x.label)
        assert float(title.split("%")[0].split()[-1]) == pytest.approx(100 * share, abs=0.5)
    assert any("assumes the graph" in caption.value for caption in app.caption)
    labelled(app.button_group, "Ways to a yes").set_value(0).run()
    assert plan_table(app) == cheapest


def test_the_way_out_is_named_and_can_be_allowed():
    project = fitted_sample("loans")[0]
    income = project.data["income"].iloc[1]
    rules = project.active_rules | dict.fromkeys(["age", "seniority", "amount"], FIXED)
    rules |= {"instalments": FIXED, "income": Rule("increase_only", maximum=income + 500)}
    app = explain_second_applicant(rules=rules)
    assert sentence(app).startswith("No plan exists")
    assert "If income could go to" in page_text(app)
    labelled(app.button, "Allow that").click().run()
    allowed = app.session_state["project"].active_rules
    assert {name for name in rules if rules[name] != allowed[name]} == {"income"}
    assert plan_table(app)["income"][-1] == f"{allowed['income'].maximum:,}"


def test_a_margin_that_is_all_that_stands_in_the_way_can_be_dropped():
    project, explainer, _ = fitted_sample("loans")
    rules = project.active_rules | dict.fromkeys(
        ["age", "seniority", "amount", "instalments"], FIXED
    )
    enough = explainer.explain(project.data[1:2], rules).counterfactual["income"].item()
    app = explain_second_applicant(rules=rules | {"income": Rule(maximum=enough)}, margin=0.45)
    assert "If no safety margin were needed" in page_text(app)
    assert plan_table(app)["income"][-1] == f"{enough:,}"
    assert labelled(app.button, "Allow that").click().run().session_state["project"].margin == 0


def test_a_gamble_is_flagged_and_a_safer_plan_is_one_click_away():
    app = open_sample("german", "explain")
    assert not app.warning
    gamble = plan_table(app.text_input(key="row search").set_value("17").run())
    assert "gamble" in app.warning[0].value
    labelled(app.button, "Show a safer plan").click().run()
    assert not app.warning
    assert plan_table(app) != gamble


def test_no_way_out_leads_through_a_fixed_feature():
    app = explain_second_applicant(rules=dict.fromkeys(fitted_sample("loans")[0].features, FIXED))
    assert "No change of rules was found" in app.info[0].value
    assert "Allow that" not in [button.label for button in app.button]


def test_fairness_shows_the_figures_that_python_gives(tmp_path):
    project, explainer, _ = fitted_sample("german")
    result = explainer.explain(project.data, project.active_rules)
    groups = ceils.fairness(result, project.data["gender"]).groups
    app = open_sample("german", "cohort")
    app.session_state["cohort tab"] = "Is it fair?"
    text = page_text(app.run())
    for name, line in groups.iterrows():
        assert f"{name}{line['rows']:,}" in text
        assert f"{line['cost']:.2f}{line['cost_low']:.2f} to {line['cost_high']:.2f}" in text
    assert [line["name"] for line in charts(app)[0]["data"]] == list(groups.index)

    app.session_state["cohort tab"] = "Is it fair?"
    labelled(app.selectbox, "Against").select("female").run()
    report = run_snippet(app, tmp_path)["report"]
    assert report.reference == "female"
    pd.testing.assert_frame_equal(
        report.groups, app.session_state["remembered"]["fairness against"][1].groups
    )


@pytest.mark.parametrize("worse", ["a", "b"])
def test_the_verdict_names_a_gap_whichever_group_is_the_reference(worse):
    data = pd.DataFrame({"x": list(range(10)) * 40, "group": ["a"] * 300 + ["b"] * 100})
    explainer = known(data, lambda rows: rows.x + 10 - 3 * (rows.group == worse), 15)
    result = explainer.explain(data, {"group": "immutable", "x": Rule(maximum=20)})
    # One group needs 1 to 5 steps in half its rows, and the other 1 to 8 in four fifths.
    cost, denial = ("50% more", (80, 50)) if worse == "b" else ("33% less", (50, 80))
    assert plain(verdict(ceils.fairness(result, data["group"]))) == (
        f"Plans cost {cost} for b than for a. "
        f"The share denied is {denial[0]}% for b, against {denial[1]}% for a."
    )


def test_a_group_with_no_way_out_leads_the_verdict():
    data = pd.DataFrame({"x": list(range(10)) * 20, "group": ["a"] * 100 + ["b"] * 100})
    explainer = known(data, lambda rows: rows.x - 100 * (rows.group == "b"), 5)
    report = ceils.fairness(explainer.explain(data, {"group": "immutable"}), data["group"])
    assert plain(verdict(report)).startswith("Of those denied, 0% have a plan for b, against 100%")
    assert report.groups.loc["b", ["small", "few_plans"]].tolist() == [False, True]


@pytest.mark.parametrize("blanks", [0, 10])
def test_the_verdict_names_true_and_false(blanks):
    data = pd.DataFrame({"x": [1] * 100 + [1, 9] * 50})
    groups = pd.Series([True] * 100 + [False] * (100 - blanks) + [None] * blanks)
    report = ceils.fairness(known(data, lambda rows: rows.x, 5).explain(data), groups)
    assert "The share denied is 50% for False, against 100% for True" in plain(verdict(report))

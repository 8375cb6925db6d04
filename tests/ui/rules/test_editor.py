import pytest

from ceils_core import Rule
from tests.dashboard import (
    labelled,
    open_sample,
    unescaped,
)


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


def rule(app, name):
    return app.session_state["project"].rules[name]


def test_a_pace_is_typed_by_the_month_or_the_year():
    app = open_sample("loans", "rules")
    app.segmented_control(key="mode seniority").set_value("clock").run()
    assert "grows by 1 a year" in [caption.value for caption in app.caption]
    labelled(app.number_input, "Grows by").set_value(2).run()
    assert rule(app, "seniority") == Rule("clock", pace=2 / 12)
    next(x for x in app.segmented_control if "period seniority" in x.key).set_value("a month").run()
    assert rule(app, "seniority") == Rule("clock", pace=2)
    labelled(app.number_input, "Grows by").set_value(None).run()
    assert "pace" in unescaped(app.error[0])
    assert rule(app, "seniority") == Rule("clock", pace=2)


@pytest.mark.parametrize(
    ("typed", "limit"), [("25%", "25%"), (" 2.5 % ", "2.5%"), ("1,500", 1500), ("300", 300)]
)
def test_the_largest_action_is_an_amount_or_a_share(typed, limit):
    app = open_sample("loans", "rules")
    app.text_input(key="max_decrease amount").set_value(typed).run()
    assert rule(app, "amount") == Rule(max_decrease=limit)


@pytest.mark.parametrize("typed", ["a lot", "1,5", "-3", "nan", "%"])
def test_a_limit_that_cannot_be_read_is_refused(typed):
    app = open_sample("loans", "rules")
    app.text_input(key="max_decrease amount").set_value(typed).run()
    assert len(app.error) == 1
    assert "amount" not in app.session_state["project"].rules


def test_a_category_takes_months_and_an_effort_for_each_level():
    app = open_sample("adult", "rules")
    app.number_input(key="pace education").set_value(24).run()
    app.toggle(key="by level education").set_value(True).run()
    app.number_input(key="effort 'master' of education").set_value(3).run()
    education = rule(app, "education")
    assert education.pace == 1 / 24
    assert (education.effort["master"], education.effort["bachelor"]) == (3, 1)


def test_several_features_get_one_rule_or_none_does():
    app = open_sample("loans", "rules")
    before = app.session_state["project"].rules
    app.multiselect(key="several features").set_value(["age", "seniority", "gender"])
    app.selectbox(key="several mode").select("clock").run()
    app.number_input(key="pace of several").set_value(1)
    app.selectbox(key="several period").select("a year")
    labelled(app.button, "Set them").click().run()
    assert "'gender'" in unescaped(app.error[0])
    assert app.session_state["project"].rules == before
    app.multiselect(key="several features").unselect("gender")
    labelled(app.button, "Set them").click().run()
    assert rule(app, "age") == rule(app, "seniority") == Rule("clock", pace=1 / 12)


def test_several_features_get_one_largest_change():
    app = open_sample("loans", "rules")
    app.multiselect(key="several features").set_value(["amount", "instalments"])
    app.selectbox(key="several mode").select("decrease_only").run()
    app.text_input(key="limit of several").set_value("30%")
    labelled(app.button, "Set them").click().run()
    assert rule(app, "amount") == Rule("decrease_only", max_decrease="30%")
    assert rule(app, "instalments") == rule(app, "amount")


def test_the_horizon_and_the_cost_of_time_are_saved():
    app = open_sample("loans", "rules")
    app.number_input(key="horizon").set_value(18).run()
    app.number_input(key="year cost").set_value(3).run()
    app.selectbox(key="cost").select("percentile").run()
    project = app.session_state["project"]
    assert (project.horizon, project.month_cost, project.cost) == (18, 0.25, "percentile")

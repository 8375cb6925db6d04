from tests.dashboard import (
    go,
    open_sample,
    plan_table,
    unescaped,
)


def test_explain_marks_the_rule_that_the_baseline_breaks():
    app = open_sample("synthetic", "explain")
    app.toggle(key="show baseline").set_value(True).run()
    now, action, _, _, ex_post, knock_on, after = plan_table(app)["X2"]
    assert (action, after) == ("·", now)
    assert ex_post == f"+{knock_on[1:]}breaks its rule"
    assert f"Keeping it at {now} takes an action of +{knock_on[1:]}" in unescaped(app.error[0])
    assert (
        len(plan_table(go(app.toggle(key="show baseline").set_value(False).run(), "explain"))["X2"])
        == 4
    )

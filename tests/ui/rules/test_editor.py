from ceils_core import Rule
from tests.dashboard import (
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

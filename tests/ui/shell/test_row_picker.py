from ceils_core.samples.catalogue import load_sample
from tests.dashboard import (
    go,
    labelled,
    open_sample,
    plan_table,
    sentence,
    start,
)


def test_a_typed_row():
    app = open_sample("law", "explain")
    app.segmented_control(key="row source").set_value("New row").run()
    labelled(app.number_input, "LSAT").set_value(48).run()
    labelled(app.number_input, "GPA").set_value(4).run()
    assert "already says yes" in sentence(app)
    labelled(app.number_input, "LSAT").set_value(20).run()
    assert plan_table(app)["LSAT"][0] == "20"
    assert sentence(app).startswith("Raise LSAT by")


def test_the_credit_file_opens_on_a_plan_that_takes_time():
    app = start()
    app.session_state["project"] = load_sample("credit")
    assert "month" in sentence(go(app, "explain")).split(".")[0]

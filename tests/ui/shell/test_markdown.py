from tests.dashboard import (
    charts,
    go,
    labelled,
    plan_table,
    upload,
)
from tests.helpers import AWKWARD_NAMES, awkward_table


def test_awkward_names_reach_every_page_as_text():
    app = upload(awkward_table())
    app.selectbox(key="label y").select("*yes*").run()
    for question in [box for box in app.checkbox if box.key.startswith("allow ")]:
        question.check()
    go(app.run(), "graph").multiselect(key="causes $a$").select("<b>x</b>").run()
    labelled(go(app, "rules").button, "Confirm").click().run()
    assert list(plan_table(app)) == AWKWARD_NAMES
    axes = charts(go(app, "model"))[1]["layout"]
    assert axes["xaxis"]["title"]["text"] == "&lt;b&gt;x&lt;/b&gt;"
    assert axes["yaxis"]["title"]["text"] == "&#36;a&#36;"
    assert "&lt;b&gt;x&lt;/b&gt;" in charts(go(app, "cohort"))[0]["layout"]["yaxis"]["ticktext"]

from tests.dashboard import (
    open_sample,
    plan_table,
    sentence,
)
from tests.helpers import fitted_sample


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

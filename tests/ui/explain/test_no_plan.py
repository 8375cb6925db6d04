from ceils_core import Rule
from tests.dashboard import (
    labelled,
    plan_table,
    sentence,
)
from tests.helpers import fitted_sample
from tests.ui.browsing import explain_second_applicant, page_text

FIXED = Rule("immutable")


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


def test_no_way_out_leads_through_a_fixed_feature():
    app = explain_second_applicant(rules=dict.fromkeys(fitted_sample("loans")[0].features, FIXED))
    assert "No change of rules was found" in app.info[0].value
    assert "Allow that" not in [button.label for button in app.button]

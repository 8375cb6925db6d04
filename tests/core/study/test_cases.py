from dataclasses import replace

import pandas as pd
import pytest

from ceils_core import InputError, Rule
from ceils_core.present.cards import plan_card
from ceils_core.present.plan import Plan
from ceils_core.project.presentation import context_of
from ceils_core.study.cases import FrozenPlan, check_ready, denied_rows, find_cases, find_plans
from ceils_core.study.template import first_design
from tests.borrowers import POLICY, borrowers
from tests.studies import THREE, small_sample

DESIGN = first_design("Test").changed(rows=range(6), conditions=THREE)


def test_a_row_needs_every_plan_that_the_study_shows():
    project, fit = small_sample("loans")
    # Only the rating counts for much, and without the graph nothing can move it.
    rules = {**dict.fromkeys(project.features, Rule("non_actionable")), "income": Rule()}
    cases = find_cases(replace(project, rules=rules), fit, denied_rows(project, fit).tolist())
    case = next(case for case in cases if list(case.plans) == ["causal"])
    causal = DESIGN.changed(rows=[case.row], conditions=["causal"], questions=DESIGN.asked("case"))
    check_ready(causal, [case])
    for design in (
        causal.changed(conditions=["non_causal"]),
        causal.changed(questions=DESIGN.questions),
    ):
        with pytest.raises(InputError, match=f"Replace '{case.label}'"):
            check_ready(design, [case])


@pytest.mark.parametrize(("kind", "space"), [("causal", "latent"), ("non_causal", "feature")])
@pytest.mark.parametrize("sample", ["loans", "adult"])
def test_a_stored_plan_is_the_plan_that_was_found(sample, kind, space):
    project, fit = small_sample(sample)
    positions = [
        x.row
        for x in find_cases(project, fit, denied_rows(project, fit)[:8].tolist())
        if kind in x.plans
    ]
    assert positions
    rows = project.data.iloc[positions]
    expected = (
        project.explainer(fit)
        .explain(rows, space=space)
        .to_frame()
        .drop(columns=["exhaustive", "reason"])
    )
    for line, plan in enumerate(find_plans(project, fit, rows, kind)):
        stored = FrozenPlan.model_validate_json(plan.model_dump_json())
        found = stored.result(fit, rows.iloc[[line]]).to_frame()[expected.columns]
        pd.testing.assert_frame_equal(found, expected.iloc[[line]], check_dtype=False)


def test_a_studys_plan_keeps_its_months_and_its_constraints():
    project, fit = borrowers(policies=(POLICY,))
    first, never_late = find_cases(project, fit, [0, 1])
    assert first.plans["causal"].text == "debt 4000 → 1300, over 9 months; then since late 4 → 13"
    assert never_late.plans["causal"].text == "owns 0 → 1, rents 1 → 0"
    context, row = context_of(project, fit), project.data.head(1)
    for kind, read in (("causal", Plan.of_result), ("non_causal", Plan.of_counterfactual)):
        plan = read(context, row, first.plans[kind].result(fit, row))
        assert "Over 9 months, lower debt by 300 a month" in plan_card(context, plan, "A plan")

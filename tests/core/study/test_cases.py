from dataclasses import replace

import pandas as pd
import pytest

from ceils_core import InputError, Rule
from ceils_core.study.cases import FrozenPlan, check_ready, denied_rows, find_cases, find_plans
from ceils_core.study.template import first_design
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

import numpy as np
import pandas as pd
import pytest

from ceils_core.samples import simulated as credit
from ceils_core.samples.catalogue import SAMPLES, load_paper_sample, load_sample
from tests.helpers import shipped_sample

AGES = {"loans": "age", "credit": credit.AGE, "german": "age", "adult": "age"}


@pytest.mark.parametrize("name", SAMPLES)
def test_no_default_plan_takes_more_than_five_years(name):
    project, explainer, denied = shipped_sample(name)
    result = explainer.explain(denied.head(20))
    found = result.status == "found"
    assert found.sum() >= 8
    assert result.months[found].max() <= 60
    assert project.horizon <= 60 or not any(rule.pace for rule in project.rules.values())
    if age := AGES.get(name):
        older = (result.counterfactual[age] - result.factual[age])[found]
        assert older.tolist() == (result.months[found] // 12).tolist()


@pytest.mark.parametrize("name", [name for name in SAMPLES if name != "credit"])
def test_the_papers_rules_know_no_time_and_share_the_fit(name):
    paper = load_paper_sample(name)
    assert not any(rule.pace or rule.max_decrease for rule in paper.rules.values())
    assert not paper.facts + paper.policies
    assert paper.fit_key == load_sample(name).fit_key


def test_the_credit_file_is_what_its_equations_give():
    project = load_sample("credit")
    pd.testing.assert_frame_equal(project.data, credit.draw_credit(3000, 0)[0], check_dtype=False)
    assert project.simulated


def test_credit_plans_describe_people_who_can_exist_and_come_true():
    project, explainer, denied = shipped_sample("credit")
    result = explainer.explain(denied.head(20))
    found = result.status == "found"
    before, after, months = (
        result.factual[found],
        result.counterfactual[found],
        result.months[found],
    )
    assert (after[list(credit.BILLS)].sum(axis=1) == 1).all()
    assert ((after[credit.ACCOUNT] == "no") == (after[credit.STANDING_ORDER] == "no account")).all()
    never = before[credit.MISSED] == credit.NEVER_MISSED
    assert never.any()
    assert (after[credit.MISSED] == before[credit.MISSED] + months * ~never).all()
    assert (before[credit.PURCHASES] - after[credit.PURCHASES] <= 150 * months).all()

    noise = credit.draw_credit(len(project.data), 0)[1]
    truth = credit.carry_out_credit(after, noise, result.action[found])
    np.testing.assert_allclose(truth[credit.BURDEN], after[credit.BURDEN], atol=0.5)
    assert credit.credit_approval(truth).median() == pytest.approx(0.5, abs=0.05)

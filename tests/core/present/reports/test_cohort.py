import re
from dataclasses import replace

import ceils_core as ceils
from tests.borrowers import saveable_borrowers
from tests.core.present.reports.reading import cohort_page, denied_rows
from tests.dashboard import decoded
from tests.people import bank


def test_a_cohorts_report_counts_its_plans():
    project, fit = bank()
    project = project.with_rule("income", ceils.Rule(maximum=40))
    project = project.with_rule("savings", ceils.Rule("immutable"))
    rows = denied_rows(project, fit)
    result = project.explainer(fit).explain(rows)
    found, page = (result.status == "found").sum(), cohort_page(project, fit, rows, result=result)
    assert 0 < found < len(rows)
    assert f"{found} of {len(rows)} have a plan" in page.text
    assert "income In 100% of plans" in page.text
    usage, costs = page.figures
    assert (usage["layout"]["yaxis"]["ticktext"][0], decoded(usage["data"][0]["x"])[0]) == (
        "income",
        1,
    )
    assert sum(decoded(costs["data"][0]["y"])) == found
    assert re.findall(r"P\d{3}", page.text) == rows["person"].head(50).tolist()


def test_a_report_with_no_plans_has_no_script():
    project, fit = bank()
    frozen = replace(project, rules=dict.fromkeys(project.features, ceils.Rule("immutable")))
    page = cohort_page(frozen, fit, denied_rows(project, fit).head(3))
    assert "0 of 3 have a plan" in page.text
    assert "script" not in page.tags


def test_a_cohorts_report_says_who_is_in_it():
    project, fit = bank()
    chosen = denied_rows(project, fit).query("group == 'a' and 20 <= income <= 50")
    whole = cohort_page(project, fit, chosen, ["group", "income"]).text
    assert f"have group a; income from {chosen.income.min()} to {chosen.income.max()}." in whole
    some = cohort_page(project, fit, chosen.head(3), ["group"]).text
    assert "drawn at random from those with group a." in some


def test_a_cohorts_report_says_who_succeeds_by_when_and_does_not_count_clocks_as_actions():
    project, fit = saveable_borrowers()
    rows = project.data.head(2)
    first, second = project.explainer(fit).explain(rows).months.astype(int)
    page = cohort_page(project, fit, rows)
    assert f"100% within {max(first, second)} months" in page.text
    assert (
        "since late" not in page.text.split("How far each feature moves")[1].split("What causes")[0]
    )

import itertools
from collections import Counter
from dataclasses import replace

import pandas as pd
import pytest

from ceils_core import InputError, Rule
from ceils_core.study.cases import FrozenPlan, check_ready, denied_rows, find_cases, find_plans
from ceils_core.study.codebook import CONDITIONS
from ceils_core.study.counterbalancing import latin_row, open_slots, pages_of, trials_of
from ceils_core.study.design import Design
from ceils_core.study.template import first_design, revised
from tests.studies import THREE, small_sample

DESIGN = first_design("Test").changed(rows=range(6), conditions=THREE)


@pytest.mark.parametrize("size", [2, 3, 4, 5, 6])
def test_each_item_takes_each_place_and_follows_each_other_equally_often(size):
    repeats = 1 + size % 2
    rows = [latin_row(size, number) for number in range(size * repeats)]
    places = Counter(pair for row in rows for pair in enumerate(row))
    neighbours = Counter(pair for row in rows for pair in itertools.pairwise(row))
    assert places == dict.fromkeys(itertools.product(range(size), repeat=2), repeats)
    assert neighbours == dict.fromkeys(itertools.permutations(range(size), 2), repeats)


@pytest.mark.parametrize("within", [True, False])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5])
def test_cases_conditions_places_and_sides_are_counterbalanced(count, within):
    cases = 2 * count
    design = DESIGN.changed(conditions=list(CONDITIONS)[:count], rows=range(cases), within=within)
    everyone = [trials_of(design, slot) for slot in range(count * cases)]
    for trials in everyone:
        assert sorted(x.case for x in trials) == list(range(cases))
        assert set(Counter(x.condition for x in trials).values()) == {2 if within else cases}
    cells = Counter((x.case, x.condition, n) for trials in everyone for n, x in enumerate(trials))
    assert list(cells.values()) == [1] * (cases * count * cases)
    sides = Counter((x.case, x.condition, x.sides[0]) for trials in everyone for x in trials)
    assert list(sides.values()) == [count] * (cases * count * 2)


@pytest.mark.parametrize("within", [True, False])
@pytest.mark.parametrize(("count", "cases"), [(1, 1), (1, 2), (2, 2), (2, 4), (3, 3), (3, 6)])
def test_a_plans_side_goes_with_neither_condition_nor_case_nor_place(count, cases, within):
    design = DESIGN.changed(conditions=THREE[:count], rows=range(cases), within=within)
    seen = [
        pair for slot in range(4 * count * cases) for pair in enumerate(trials_of(design, slot))
    ]
    sides = Counter((place, x.case, x.condition, x.sides[0]) for place, x in seen)
    for part in range(3):
        lean = Counter()
        for cell, times in sides.items():
            lean[cell[part]] += times if cell[3] == "causal" else -times
        assert set(lean.values()) == {0}


def test_a_newcomer_may_join_any_of_the_smallest_groups():
    assert open_slots(3, set()) == [0, 1, 2]
    assert open_slots(3, {1}) == [0, 2]
    assert open_slots(2, {0, 1, 3}) == [2]
    assert open_slots(2, {0, 3, 5, 7}) == [2]  # Slot 1 is free too, but its group is the larger.


def test_an_attention_check_asks_for_its_right_answer():
    check = next(x for x in DESIGN.questions if x.kind == "attention")
    assert revised(check, expected=5).text.endswith("choose 5.")
    assert revised(check.changed(text="Pick five."), expected=5).text == "Pick five."


def test_no_plan_is_compared_or_asked_about_before_its_time():
    pages = pages_of(DESIGN, trials_of(DESIGN, 0))
    stages = ["instructions", "before", *["case"] * 6, "after", *["comparison"] * 6]
    assert [page.stage for page in pages] == stages
    for page in pages[2:8]:
        asked = [question.name for question in page.questions]
        assert ("doable" in asked) == (page.trial.condition != "none")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"redirect": "javascript:alert(1)"}, "https://"),
        ({"redirect": "example.org/done"}, "https://"),
        ({"redirect": "https://[oops"}, "https://"),
        ({"id_parameter": "study"}, "one word"),
        ({"places": 0}, "places"),
        ({"rows": [1, 1]}, "once"),
        ({"questions": DESIGN.questions[:1] * 2}, "already named 'familiar'"),
    ],
)
def test_bad_settings_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        DESIGN.changed(**changes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "=1+1"}, "a letter"),
        ({"kind": "choice"}, "beside both plans"),
        ({"kind": "attention", "expected": 8}, "1 to 7"),
    ],
)
def test_bad_questions_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        DESIGN.questions[0].changed(**changes)


def test_a_draft_says_what_it_lacks():
    assert DESIGN.faults == []
    assert DESIGN.changed(rows=range(4), within=False).faults == []
    assert "3, 6, 9… cases, not 4" in DESIGN.changed(rows=range(4)).faults[0]
    assert DESIGN.changed(consent=" ").faults == ["Write the consent text."]


def test_a_newer_design_is_refused():
    with pytest.raises(InputError, match="newer"):
        Design.read('{"format": 2, "something": "new"}')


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

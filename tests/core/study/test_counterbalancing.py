import itertools
from collections import Counter

import pytest

from ceils_core.study.codebook import CONDITIONS
from ceils_core.study.counterbalancing import latin_row, open_slots, pages_of, trials_of
from ceils_core.study.template import first_design
from tests.studies import THREE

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


def test_no_plan_is_compared_or_asked_about_before_its_time():
    pages = pages_of(DESIGN, trials_of(DESIGN, 0))
    stages = ["instructions", "before", *["case"] * 6, "after", *["comparison"] * 6]
    assert [page.stage for page in pages] == stages
    for page in pages[2:8]:
        asked = [question.name for question in page.questions]
        assert ("doable" in asked) == (page.trial.condition != "none")

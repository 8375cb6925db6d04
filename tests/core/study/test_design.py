import pytest

from ceils_core import InputError
from ceils_core.study.design import Design
from ceils_core.study.template import first_design, revised
from tests.studies import THREE

DESIGN = first_design("Test").changed(rows=range(6), conditions=THREE)


def test_an_attention_check_asks_for_its_right_answer():
    check = next(x for x in DESIGN.questions if x.kind == "attention")
    assert revised(check, expected=5).text.endswith("choose 5.")
    assert revised(check.changed(text="Pick five."), expected=5).text == "Pick five."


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

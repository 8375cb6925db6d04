import pytest

from ceils_core import Rule
from ceils_core.present.breaches import breaches
from ceils_core.present.plan import Plan
from tests.borrowers import POLICY, borrower


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ({"debt": 1300, "since late": 13}, None),
        ({"debt": 1300, "since late": 13, "owns": 1, "rents": 0}, None),
        ({"debt": 1300, "since late": 13, "lodges": 1, "rents": 0}, "lodges to 1 takes an action."),
        ({"owns": 1, "since late": 40, "age": 33}, "the horizon of 24 months"),
        ({"debt": 0, "since late": 18, "age": 31}, "Its rule allows −3,000 at most."),
        ({"debt": 900, "since late": 15}, f"This breaks the condition '{POLICY}'."),
        ({"debt": 1300, "since late": 13, "paid": 3}, "the condition 'paid <= cards'"),
        ({"debt": 1300, "since late": 13, "owns": 1}, "combinations that 'owns', 'rents'"),
        ({"debt": 1300, "since late": 13, "cards": 9}, "takes cards to 9, which is outside"),
        ({"debt": 1300, "since late": 13, "paid": 1}, "Its rule lets you move it up only."),
        ({"debt": 1300, "since late": 13, "age": 29}, "it only grows with time."),
    ],
)
def test_each_thing_that_another_tools_answer_breaks_is_named(after, words):
    rules = {"debt": Rule("decrease_only", pace=300, max_decrease="75%")}
    rules |= dict.fromkeys(["rents", "lodges"], Rule("decrease_only"))
    context, row = borrower(rules=rules, policies=(POLICY,))
    result = context.explainer.ex_post(row, row.assign(**after))
    found = breaches(context, row, Plan.of_result(context, row, result))
    assert result.status.item() == "found"
    assert bool(found) == bool(result.broken_rules.item()) == bool(words)
    assert (words or "") in " ".join(found)

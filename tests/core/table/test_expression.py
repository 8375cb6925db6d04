import numpy as np
import pytest

from ceils_core import InputError
from ceils_core.table import expression

CELLS = {"a": np.array([3.0, -2.0]), "b": np.array([5.0, 7.0])}


def value(text, cells=CELLS):
    return expression.evaluate(expression.parse_value(text, "It"), lambda x: cells[x.name])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + b * 2", [13, 12]),
        ("(a + b) * 2", [16, 10]),
        ("b - a - 1", [1, 8]),
        ("b / 2 / 5", [0.5, 0.7]),
        ("-a * -1.5e1", [45, -30]),
        ("max(a, 0, b - 6) + min(a, b) + abs(a)", [9, 1]),
    ],
)
def test_arithmetic_has_the_usual_precedence(text, expected):
    assert value(text).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["net pay", "a`b", "and", "2nd", "età", "p44/42", "'x'", "min"])
def test_any_name_can_be_spelled_and_renamed(name):
    text = f"2 * {expression.quoted(name)} + a"
    assert value(text, CELLS | {name: CELLS["b"]}).tolist() == [13, 12]
    assert expression.names_in(text) == [name, "a"]
    assert expression.renamed("2 * b + a", {"b": name}) == text


def test_renaming_leaves_labels_alone():
    assert expression.renamed("a == 'a' or ab > a", {"a": "c"}) == "c == 'a' or ab > c"


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("not a < b", "a >= b"),
        ("not (a < b and b == 1)", "a >= b or b != 1"),
        ("1 < a <= b", "1 < a and a <= b"),
        ("a in ['x', 'y']", "a == 'x' or a == \"y\""),
        ("a not in (1, 2)", "a != 1 and a != 2"),
        ("a or b and not a", "a != 0 or (b != 0 and a == 0)"),
    ],
)
def test_two_ways_to_say_the_same(text, same):
    assert expression.parse_truth(text, "It") == expression.parse_truth(same, "It")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1", "character 3, '=': write == to compare"),
        ("a < 1 & b < 2", "character 7, '&': write and"),
        ("net pay > 1", "character 5, 'pay': an operator is missing, or a name with spaces"),
        ("(a > 1", r"at its end: \) is missing"),
        ("a >", "at its end: a name, a number or a quoted label is needed"),
        ("a == 'x", "this quote is never closed"),
        ("a + b", "needs a comparison"),
        ("a < 40%", "write a share as a number"),
        ("sqrt(a) > 1", "character 1, 'sqrt': the functions are min, max, abs and before"),
        ("before(a + 1) > 1", "it takes a column's name"),
        ("'net pay' * 2 > 1", "A column's name takes `backticks`"),
        ("__import__('os').system('x')", "the functions are"),
        ("(" * 40 + "a" + ")" * 40, "nests more than 30 deep"),
        ("a" + "+a" * 900 + ">1", "too many terms"),
        ("a" * 2001, "at most 2,000 characters"),
    ],
)
def test_a_fault_names_its_place_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        expression.parse_truth(text, "It")


def test_any_text_is_read_or_refused_clearly():
    random, outcomes = np.random.default_rng(0), set()
    words = ["a", "b", "1", "'x'", "`y`", "(", ")", "[", "]", ",", "+", "-", "*", "/", "<"]
    words += ["==", "and", "or", "not", "in", "min", "abs", "before", "True", "%"]
    for _ in range(4000):
        try:
            expression.parse_truth(" ".join(random.choice(words, random.integers(0, 7))), "It")
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}

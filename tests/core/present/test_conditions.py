import pytest

from ceils_core.present.conditions import in_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("`cards paid` <= cards", "cards paid is at most cards"),
        ("debt <= before(debt)", "debt does not rise"),
        ("a / b <= 1.5 * before(a)", "a / b is at most 1.5 × today's a"),
        ("a - (b - c) > (a + b) / (2 * c)", "a − (b − c) is above (a + b) / (2 × c)"),
        ("not (home == 'owns') or pay >= 5000", "if home is “owns”, then pay is at least 5,000"),
        ("a == before(a) or b > 1 or c < 2", "if a changes and b is at most 1, then c is below 2"),
        ("job in ['shop', 'desk']", "job is one of “shop” and “desk”"),
        ("job not in [1, 2]", "job is none of 1 and 2"),
        ("a > 0 and (b > 0 or c > 0)", "a is above 0 and (b is above 0 or c is above 0)"),
        ("abs(a - 1) < min(b, 2)", "the size of (a − 1) is below (the lower of b and 2)"),
        ("job in [1]", "job is 1"),
        ("a <=", "a <="),
    ],
)
def test_a_condition_keeps_its_meaning_in_words(text, words):
    assert in_words(text) == words

"""Numbers as people spell them: with either decimal mark, thousands separators or a unit sign."""

import re

import pyarrow as pa
import pyarrow.compute as pc

MARKS = (".", ",")
# A leading zero marks a code such as 007, which stays text.
NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
# 1.200 or 1,200: a number under either mark, but not the same one.
AMBIGUOUS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
SPACES = " \u00a0\u2009\u202f"
GROUPERS = SPACES + "'\u2019"
GLANCE = 200  # So many words settle most questions, without a look at the rest.
SIGNS = "$€£¥₹%"

# Full-width, Arabic, Persian and Devanagari digits, and the full-width signs that go with them.
ZEROS = "\uff10\u0660\u06f0\u0966"
OTHER_DIGIT = "[" + "".join(f"{zero}-{chr(ord(zero) + 9)}" for zero in ZEROS) + "]"
TO_ASCII = (
    {ord(zero) + digit: str(digit) for zero in ZEROS for digit in range(10)}
    | {ord(sign) + 0xFEE0: sign for sign in "+-.,%$()"}
    | {0xFFE5: "¥"}
)


def ascii_digits(words: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(words, OTHER_DIGIT)).as_py():
        return words
    return pa.array([word.translate(TO_ASCII) for word in words.to_pylist()], pa.string())


def pattern(mark: str) -> str:
    """A number with this decimal mark. Thousands may be grouped, in the Indian way too."""
    grouper = "," if mark == "." else "."
    grouped = f"[1-9][0-9]{{0,2}}([{grouper}{GROUPERS}][0-9]{{3}})+"
    if mark == ".":
        grouped += "|[1-9][0-9]?(,[0-9]{2})+,[0-9]{3}"
    digits = f"(0|[1-9][0-9]*|{grouped})([{mark}][0-9]*)?|[{mark}][0-9]+"
    return f"[+-]?(({digits})([eE][+-]?[0-9]+)?|[iI]nf)"


def shortest(number: float) -> str:
    """The fewest digits that give the number back, and never -0."""
    return repr(float(number) + 0.0).removesuffix(".0")


def matches(words: pa.Array, regex: str) -> pa.BooleanArray:
    return pc.match_substring_regex(words, f"^(?:{regex})$")


def all_match(words: pa.Array, regex: str) -> bool:
    parts = (words[:GLANCE], words[GLANCE:])
    return all(pc.all(matches(part, regex), min_count=0).as_py() for part in parts if len(part))


def unit_sign(words: pa.Array) -> str:
    """The currency or percent sign of the first word, if every word has it."""
    first = words.drop_null()[:1].to_pylist()
    sign = next((sign for sign in SIGNS if first and sign in first[0]), "")
    return sign if sign and pc.all(pc.match_substring(words, sign)).as_py() else ""


def strip_signs(words: pa.Array) -> pa.Array:
    """Without the unit sign, and with a leading hyphen for any way of writing a negative."""
    words = pc.replace_substring(words, "−", "-")
    if sign := unit_sign(words):
        unit = f"[{SPACES}]*[{sign}][{SPACES}]*"
        words = pc.replace_substring_regex(words, f"^([-+(]?){unit}|{unit}(\\)?)$", r"\1\2")
    # "65-" may mean 65 and over, and a column of (1), (2), (3) holds codes.
    if pc.any(pc.ends_with(words, "-")).as_py() and not all_match(words, "[0-9]{1,2}-|.*[^-]"):
        words = pc.replace_substring_regex(words, "^(.*)-$", r"-\1")
    if pc.any(pc.starts_with(words, "(")).as_py() and not all_match(words, r"\([0-9]{1,2}\)"):
        words = pc.replace_substring_regex(words, r"^\((.*)\)$", r"-\1")
    return words


def ungroup(words: pa.Array, mark: str) -> pa.Array:
    """Numbers with this decimal mark, respelled with a point and no thousands separators."""
    grouper = "," if mark == "." else "."
    spare = f"[+{grouper}{GROUPERS}]"
    if pc.any(pc.match_substring_regex(words, spare)).as_py():
        words = pc.replace_substring_regex(words, spare, "")
    return pc.replace_substring(words, ",", ".")

from tests.core.table.io.loading import load


def full_width(text):
    return "".join(chr(ord(character) + 0xFEE0) for character in text)


def test_digits_of_other_scripts_are_numbers_and_text_keeps_them():
    room, rows = "room " + full_width("2"), [("42", "-1.5"), ("7", "1,200.25")]
    lines = [f"{full_width(a)},{full_width(b)},{room},m\u00b2" for a, b in rows]
    frame = load("\n".join(["a,b,c,d", *lines, "\u0664\u0660,3,hall,2\u00b2"])).frame
    assert frame.to_dict("list") == {
        "a": [42, 7, 40],
        "b": [-1.5, 1200.25, 3],
        "c": [room, room, "hall"],
        "d": ["m\u00b2", "m\u00b2", "2\u00b2"],
    }


def test_a_first_row_of_full_width_digits_is_no_header():
    assert load(f"{full_width('42')},{full_width('9')}\n7,3\n5,1\n").frame.shape == (3, 2)

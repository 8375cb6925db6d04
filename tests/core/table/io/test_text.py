import pytest

import ceils_core as ceils
from ceils_core.table.io.read import load_table
from tests.core.table.io.loading import load
from tests.helpers import upload


def test_short_utf_8_is_never_taken_for_another_encoding():
    names = ["p44/42", "r_1", "$a$", "età", "NA", "<b>x</b>"]
    assert list(ceils.read_table(upload(",".join(names) + "\n1,2,3,4,5,6\n"))) == names


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("\n".join(["город,сумма", "Москва,1", "Казань,2"]), "cp1251"),
        ("town,age,x\nSão Paulo,12,0.13\ngood,77,0.18\n", "cp1252"),
        ("£5,age,x\nAnna,35,0.04\nAnna,69,0.49\n", "cp1252"),
        ("città,x\nZürich,1\n", "cp1252"),
    ],
)
def test_older_encodings(text, encoding):
    assert ceils.read_table(upload(text, encoding=encoding)).equals(load(text).frame)


def test_an_accent_is_the_same_however_it_is_stored():
    content = "town,x\nS\u00e3o,1\nSa\u0303o,2\n".encode()
    assert load_table(content, "file").frame["town"].tolist() == ["S\u00e3o"] * 2

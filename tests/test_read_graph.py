import pytest

import ceils_core as ceils
from tests.helpers import upload


@pytest.mark.parametrize(
    "content",
    [
        'digraph { age -> "loan amount" -> months; alone }',
        "// A note\nstrict digraph G\n{\n rankdir=LR; alone [shape=box]; alone\n"
        ' age -> {"loan amount"}; months -> "loan amount" [dir=back] }',
        "age,loan amount\nloan amount,months\nalone\n",
        '"Cause","Effect"\r\n"age","loan amount"\r\n"loan amount","months"\r\n"alone",\r\n',
        "\ufefffrom\tto\nage\tloan amount\n\nloan amount\tmonths\nalone\n",
        "# A note\nage -> loan amount\nloan amount -> months\nalone\n",
    ],
)
def test_each_way_of_writing_a_graph_gives_the_same_one(content):
    graph = ceils.read_graph(upload(content))
    assert set(graph.edges) == {("age", "loan amount"), ("loan amount", "months")}
    assert set(graph) == {"age", "loan amount", "months", "alone"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("digraph { a -> ", "not valid DOT"),
        ("graph { a -- b }", "between 'a' and 'b' has no single direction"),
        ("digraph { a -> b [dir=both] }", "between 'a' and 'b'"),
        ("a,b\nb,c\nc,a\n", "a → b → c → a"),
        ("a,a\n", "a → a"),
        ("a,b\nb,c,d\n", "Line 2"),
    ],
)
def test_a_bad_graph_is_refused_with_its_cause(content, message):
    with pytest.raises(ceils.InputError, match=message):
        ceils.read_graph(upload(content))

import random

import networkx as nx
import pytest

import ceils_core as ceils
from ceils_core.graph.files import WRITERS, parse_graph_text
from tests.helpers import AWKWARD_NAMES, upload

WORSE_NAMES = [
    *('say "no"', "back\\slash\\", '\\"', "a -> b", "a,b;c", "# 1", "// x", "% owned", "&amp;"),
    *(
        "cause",
        "effect",
        "node",
        "dag {",
        "graph [",
        "12",
        "-5",
        "'=x",
        "[]",
        "年齢",
        "\\N",
        "a\nb",
    ),
]


GML = """Creator "someone"
graph [ directed 1
  node [ id 7 label "age" ] node [ id 1 label "loan amount" ]
  node [ id 2 label "months" ] node [ id 3 label "alone" ]
  edge [ source 7 target 1 ] edge [ source 1 target 2 ] ]"""


@pytest.mark.parametrize(
    "content",
    [
        'digraph { age -> "loan amount" -> months; alone }',
        "// A note\nstrict digraph G\n{\n rankdir=LR; alone [shape=box]; alone\n"
        ' age -> {"loan amount"}; months -> "loan amount" [dir=back] }',
        'digraph { 0 [label=age]; 1 [label="loan amount"]; 2 [label=months]; 3 [label=alone]\n'
        "0 -> 1 -> 2 [dir=both, arrowtail=none, arrowhead=normal] }",
        'dag { bb="0,0,1,1" alone [adjusted, label=u] months <- "loan amount" <- age [beta=-0.3] }',
        'dag{\r\nage [exposure,pos="-1.5,2"]\r\nage->{"loan amount"}->months;alone\r\n}',
        GML,
        "Graph Nodes:\nage;loan amount;months;alone\n\nGraph Edges:\n"
        "1. age --> loan amount dd nl\n2. months <-- loan amount\n\nGraph Attributes:\nScore: 1\n",
        "age,loan amount\nloan amount,months\nalone\n",
        '"Cause","Effect"\r\n"age","loan amount"\r\n"loan amount","months"\r\n"alone",\r\n',
        "\ufefffrom\tto\nage\tloan amount\n\nloan amount\tmonths\nalone\n",
        "My graph\n\nTarget;Source;Weight\nloan amount;age;1\nmonths;loan amount;2\n;alone;\n",
        'age -> { "loan amount" }; "loan amount" -> months; alone',
        "Effect,Cause\nloan amount,age\nmonths,loan amount\nalone\n",
        GML.replace("source 1 target 2", 'source 2 target 1 graphics [ sourceArrow "standard" ]'),
        "# A note\nage -> loan amount\nmonths <- loan amount\nalone\n",
        "# A note\rage,loan amount\rloan amount,months\ralone\r",
        '"age" , "loan amount"\n"loan amount" , "months"\nalone\n',
        "age → loan amount → months\nalone\n",
        'digraph G // mine {\n{ age -> "loan amount" -> months; alone }',
        'strict /* a */ digraph /* b */ "my \\"G\\"" { age -> "loan amount" -> months; alone }',
        'strict dag { age -> "loan amount" -> months; alone }',
        'dag "G" # mine {\n{ age -> "loan amount" -> months; alone }',
        'digraph { age -> "loan amount" -> months; months -> age [style=invis]\n'
        'alone -> age [color=transparent]; gap [style="filled,invis"]\n'
        "edge [style=invis]; gap -> alone -> months }",
    ],
)
def test_each_way_of_writing_a_graph_gives_the_same_one(content):
    graph = ceils.read_graph(upload(content))
    assert set(graph.edges) == {("age", "loan amount"), ("loan amount", "months")}
    assert set(graph) == {"age", "loan amount", "months", "alone"}


@pytest.mark.parametrize(
    "content",
    [
        'dag { u [latent,pos="0,1"] m [unobserved] c -> u -> a  u -> m -> b }',
        "Graph Nodes:\na;b;c;(u);(m)\nGraph Edges:\n1. c --> u\n2. u --> a\n3. u --> m\n4. m --> b",
    ],
)
def test_unobserved_nodes_are_left_out_with_a_warning(content):
    with pytest.warns(UserWarning, match="left out") as caught:
        graph = ceils.read_graph(upload(content))
    assert (set(graph), set(graph.edges)) == (set("abc"), {("c", "a"), ("c", "b")})
    confounding, harmless = (str(warning.message) for warning in caught)
    assert "'u' is left out, so 'a' and 'b' are confounded" in confounding
    assert harmless.endswith("left out: 'm'.")


def test_dagitty_groups_nest_and_positions_are_read():
    graph = ceils.read_graph(upload('dag { a -> { b -> c, d } <- e  a [outcome,pos="0.5,-1"] }'))
    assert {"".join(edge) for edge in graph.edges} == {"ab", "ac", "ad", "bc", "eb", "ec", "ed"}
    assert nx.get_node_attributes(graph, "pos") == {"a": (0.5, -1)}


@pytest.mark.parametrize("format_name", WRITERS)
@pytest.mark.parametrize("seed", range(25))
def test_every_written_format_reads_back_the_same_graph(format_name, seed):
    draw = random.Random(seed)
    names = draw.sample(AWKWARD_NAMES + WORSE_NAMES * (seed % 2), draw.randint(1, 8))
    graph = nx.DiGraph()
    for later, name in enumerate(names):
        graph.add_node(name, pos=(draw.randint(-900, 900), draw.randint(-900, 900)))
        graph.add_edges_from((cause, name) for cause in names[:later] if draw.random() < 0.3)
    back = ceils.read_graph(upload(WRITERS[format_name][1](graph)))
    assert (set(back), set(back.edges)) == (set(graph), set(graph.edges))
    if format_name != "Edge list":
        assert dict(back.nodes(data="pos")) == dict(graph.nodes(data="pos"))


@pytest.mark.parametrize(
    ("content", "edge"),
    [
        ("graph { a -- b }", "a -- b"),
        ("digraph { a -> b [dir=both] }", "a <-> b"),
        ("dag { c -> a <-> b }", "a <-> b"),
        ("pag { a @-> b }", "a @-> b"),
        ("Graph Nodes:\na,b\n\nGraph Edges:\n1. a o-o b", "a o-o b"),
        (
            'graph [ node [ id 0 label "a" ] node [ id 1 label "b" ] edge [ source 0 target 1 ] ]',
            "a -- b",
        ),
        ("a <-> b\n", "a <-> b"),
        (GML.replace("target 1", 'target 1 graphics [ arrow "both" ]'), "age <-> loan amount"),
        ("Source,Target,Type\na,b,Undirected\n", "a -- b"),
    ],
)
def test_an_edge_without_one_direction_is_named(content, edge):
    with pytest.raises(ceils.InputError, match=f"'{edge}'.*hidden common cause"):
        ceils.read_graph(upload(content))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("digraph { a -> ", "not valid DOT"),
        ("dag {\n a -> b\n loan-amount -> b }", "line 3 has '-'"),
        ("dag { a -> b", "ends before"),
        ("dag { a } b", "nothing more"),
        ("dag {}", "no nodes"),
        ('dag { a [pos="left"] }', "position of 'a'"),
        ("dag " + "{" * 5000, "where a name should be"),
        ("graph [ node [ id ] ]", "not valid GML"),
        ("Graph Nodes:\na;b\nGraph Edges:\na causes b", "line 4"),
        ("a,b\nb,c\nc,a\n", "a → b → c → a"),
        ("a,a\n", "a → a"),
        ("age income {}\nincome rating {}\n", "no edge"),
        ('<?xml version="1.0"?>\n<graphml/>', "Export it as GML"),
        ("a,b\nb,c,d\n", "line 2"),
        ("My model\ndag {\na -> b\n}", "line 2 opens a graph"),
        ("My model\n\ndag { a -> { b c } }", "line 3 opens a graph"),
        ("```dot\ndigraph G\n{ a -> b }\n```", "line 2 opens a graph"),
        ("digraph my-graph { a -> b }", "line 1 opens a graph"),
        ("Found by PC\nGraph Nodes:\na;b\nGraph Edges:\n1. a --> b", "line 2 opens a graph"),
        ("digrph {\na -> b\n}", "line 1 looks like part of DOT"),
        ("a -> b\nb -> c [style=invis]", "line 2 looks like part of DOT"),
        ("a E @0,0\nb O @1,1\n\na b\n", "line 1 looks like DAGitty's older text"),
        ("graph TD\na --> b\n", "line 1 looks like Mermaid"),
        ("dag { u [latent] }", "no observed nodes"),
        ("\n".join(f"n{n}" for n in range(501)), "more than 500 nodes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_graph_is_refused_with_its_cause(content, message):
    with pytest.raises(ceils.InputError, match=message):
        ceils.read_graph(upload(content))


def test_damaged_text_raises_nothing_but_input_errors():
    draw, graph = random.Random(0), nx.DiGraph([("a b", "c"), ("c", "=d")])
    nx.set_node_attributes(graph, (1, 2), "pos")
    texts = [write(graph) for _, write in WRITERS.values()]
    texts.append("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b\n")
    refused = 0
    for _ in range(1500):
        text = list(draw.choice(texts))
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(text))
            text[at : at + draw.randint(0, 3)] = draw.choice('{}[]"\\<->=,;\n #1é()')
        try:
            parse_graph_text("".join(text), "the text")
        except ceils.InputError:
            refused += 1
    assert 300 < refused < 1400

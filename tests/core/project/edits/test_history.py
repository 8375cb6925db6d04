from ceils_core import Rule
from ceils_core.project.edits import graph_edits as edits
from ceils_core.project.edits.history import History
from ceils_core.samples.catalogue import load_sample


def test_history_goes_back_and_forth_until_another_page_changes_the_graph():
    first = load_sample("german")
    second = edits.reverse_edge(first, "amount", "duration")
    third = edits.move(second, "age", (1, 2))
    history = History().recording(first, second).recording(second, third)
    history, project = history.step(third, -1)
    assert (project.edges, project.positions) == (second.edges, {})
    assert history.step(project, -1)[1].edges == first.edges
    assert history.step(project, 1)[1].positions["age"] == (1, 2)
    assert not history.can_step(project.with_rule("age", Rule("immutable")), -1)
    branched = edits.forbid(project, ("age", "amount"))
    assert not history.recording(project, branched).can_step(branched, 1)

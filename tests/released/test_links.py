import shutil

import pandas as pd

from ceils_core.sharing.links import Links
from tests.helpers import STORED
from tests.released.golden import RELEASE, assert_result_holds, read_result


def explainer_of(link):
    project, fit = Links().open_snapshot(link.snapshot)
    return project.explainer(fit)


def test_links_keep_their_marks_scores_and_plans(stored_workspace):
    links, faults = Links().listed()
    assert faults == {}
    assert [(x.who, x.message, x.holds, x.marks) for x in links] == [
        ("person B", "About your loan.", 0.8, {"debt": "hard", "income": "impossible"}),
        ("person A", "", None, {}),
    ]
    stored = read_result(RELEASE / "links.csv")
    for link in links:
        assert_result_holds(explainer_of(link), link.row, stored.loc[[link.token]])


def test_an_older_link_gets_a_plan_no_dearer_than_it_did(workspace):
    folder = shutil.copytree(STORED / "links-version-1", workspace / "links")
    (link,), _ = Links().listed()
    assert (link.marks, link.message) == ({"savings": "hard"}, "About your loan.")
    explainer, after = explainer_of(link), pd.read_csv(folder / "counterfactual.csv")
    then = explainer.ex_post(link.row, after)
    assert (then.status.item(), then.broken_rules.item()) == ("found", ())
    assert explainer.simulate(link.row, then.action).to_dict("list") == after.to_dict("list")
    assert explainer.explain(link.row).cost.item() <= then.cost.item() + 1e-9

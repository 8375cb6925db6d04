import shutil

import pandas as pd

from ceils_core.sharing.links import Links
from tests.helpers import STORED

STORED_LINKS = STORED / "links-version-1"


def test_a_link_of_version_1_still_gives_its_plan(workspace):
    shutil.copytree(STORED_LINKS, workspace / "links")
    (link,), _ = Links().listed()
    project, fit = Links().open_snapshot(link.snapshot)
    assert (link.marks, link.message) == ({"savings": "hard"}, "About your loan.")
    expected = pd.read_csv(STORED_LINKS / "counterfactual.csv")
    result = project.explainer(fit).explain(link.row)
    assert result.counterfactual.to_dict("records") == expected.to_dict("records")

from ceils_core.analysis.usage import is_change
from tests.dashboard import (
    labelled,
    plan_table,
)
from tests.helpers import fitted_sample
from tests.ui.browsing import explain_second_applicant


def acted_on(app):
    return {name for name, cells in plan_table(app).items() if cells[1] != "·"}


def test_each_alternative_can_be_chosen_and_capped():
    project, explainer, _ = fitted_sample("loans")
    ways = is_change(explainer.alternatives(project.data[1:2], project.active_rules).action)
    app = explain_second_applicant()
    assert len(labelled(app.button_group, "Ways to a yes").options) == len(ways) > 2
    for line in reversed(range(len(ways))):
        labelled(app.button_group, "Ways to a yes").set_value(line).run()
        assert acted_on(app) == set(ways.columns[ways.iloc[line]])
    assert len(acted_on(app.selectbox(key="max_actions").select(1).run())) == 1

import pytest

import ceils_core as ceils
from tests.core.recourse.engines.baselines.shared import linear
from tests.helpers import fitted_sample, graph_of, one


def test_fgsm_moves_every_number_by_one_epsilon_and_says_it_is_no_advice():
    result = linear().explain(one(a=0, b=0), engine="fgsm", space="feature")
    a, b = result.action.iloc[0]
    assert b == pytest.approx(10 * a, rel=0.01)
    assert 30 <= 3 * a + b < 33.1
    assert "not advice" in result.reason.item()


def test_fgsm_refuses_trees():
    project, _, denied = fitted_sample("german")
    trees = ceils.fit(
        project.data, graph_of(project.features), target="risk", desired="good", model="trees"
    )
    with pytest.raises(ceils.InputError, match="needs a model whose score has a slope"):
        trees.explain(denied, engine="fgsm", desired=ceils.OPPOSITE)

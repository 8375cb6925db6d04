import copy

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import ceils_core as ceils
from tests.core.models.adapters.examples import (
    MATRIX,
    check_refused,
    histogram_pipeline,
    opened,
)
from tests.model_files import (
    as_skops,
    loans_pipeline,
)


def test_an_estimator_that_reads_files_is_refused():
    check_refused(as_skops(make_pipeline(CountVectorizer(input="filename"), SVC())), "reads files")


def test_an_estimator_that_replaces_a_method_is_refused():
    model = LinearRegression().fit(MATRIX, MATRIX[:, 0])
    model._decision_function = np.negative
    check_refused(as_skops(model), "replaces one of its own methods")


@pytest.mark.parametrize(("field", "value"), [(0, 0), (1, 10**6), (2, 10)])
def test_a_tree_with_a_wrong_index_is_refused(field, value):
    boosted, histogram = copy.deepcopy((loans_pipeline(), histogram_pipeline()))
    tree = boosted[-1].estimators_[-1, 0].tree_
    (tree.children_left, tree.children_right, tree.feature)[field][0] = value
    histogram[-1]._predictors[-1][0].nodes[("left", "right", "feature_idx")[field]][0] = value
    for model in (boosted, histogram):
        with pytest.raises(ceils.InputError, match="trees is damaged"):
            opened(model, "skops")

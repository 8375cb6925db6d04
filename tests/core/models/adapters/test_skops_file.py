import pickle
import warnings

import numpy as np
import pytest
import sklearn
from scipy.stats import uniform
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ceils_core.models.adapters.read import dump_estimator, open_model
from tests.core.models.adapters.examples import (
    APPROVED,
    DECISIONS,
    MATRIX,
    ROWS,
    check_refused,
    logistic,
    unzipped,
    zipped,
)
from tests.model_files import (
    CATEGORIES,
    as_skops,
    one_hot,
)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

ORDINARY = {
    "forest": one_hot(SimpleImputer(), RandomForestClassifier(3, n_jobs=2)),
    "network": one_hot(StandardScaler(), MLPClassifier(4, max_iter=5)),
    "levels in the trees": HistGradientBoostingClassifier(
        max_iter=3, categorical_features=CATEGORIES
    ),
    "grid": GridSearchCV(logistic(), {"logisticregression__tol": [0.1]}, cv=2, scoring="roc_auc"),
    "random": RandomizedSearchCV(
        logistic(), {"logisticregression__tol": uniform()}, n_iter=1, cv=2
    ),
    "sigmoid": CalibratedClassifierCV(logistic(), cv=2),
    "isotonic": CalibratedClassifierCV(logistic(), cv=2, method="isotonic"),
    "vote": VotingClassifier([("only", logistic())], voting="soft"),
    "selectors": make_pipeline(
        ColumnTransformer(
            [
                ("levels", OneHotEncoder(), make_column_selector(dtype_exclude=np.number)),
                ("logs", FunctionTransformer(np.log1p), ["income", "amount"]),
            ]
        ),
        SelectKBest(k=3),
        LogisticRegression(),
    ),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_estimators_survive_a_dump(kind):
    model = sklearn.clone(ORDINARY[kind]).fit(ROWS, DECISIONS)
    scores = open_model(dump_estimator(model), "model").predict(ROWS, APPROVED)
    np.testing.assert_allclose(scores, model.predict_proba(ROWS)[:, 0])


def test_only_a_fitted_model_of_one_outcome_is_opened():
    check_refused(as_skops(logistic()), "not fitted")
    check_refused(as_skops(StandardScaler().fit(MATRIX)), "neither a classifier")
    check_refused(as_skops(RandomForestClassifier(1).fit(MATRIX, MATRIX > 0)), "several outcomes")


def test_another_version_is_a_note_not_a_warning():
    members = unzipped(as_skops(logistic().fit(ROWS, DECISIONS)))
    members["schema.json"] = members["schema.json"].replace(sklearn.__version__.encode(), b"1.5.0")
    with warnings.catch_warnings(action="error"):
        (note,) = open_model(zipped(members), "model").notes
    assert "saved with scikit-learn 1.5.0" in note


def test_an_opened_file_travels_to_a_worker():
    model = logistic().fit(ROWS, DECISIONS)
    file = open_model(dump_estimator(model), "model")
    scores = pickle.loads(pickle.dumps(file)).predict(ROWS, APPROVED)
    np.testing.assert_allclose(scores, model.predict_proba(ROWS)[:, 0])

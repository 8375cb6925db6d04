"""Models whose columns were typed otherwise in training than they are in the table."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

import ceils_core as ceils
from tests.helpers import graph_of

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame({"pay": RANDOM.integers(0, 30, 200), "branch": RANDOM.choice([3, 10, 20], 200)})
YES = (DATA["pay"] + 12 * (DATA["branch"] == 10) + RANDOM.normal(0, 4, 200) > 20).astype(int)
CODED = DATA.astype({"branch": "category"})
WORDS = DATA.assign(branch=DATA["branch"].map({3: "west", 10: "north", 20: "east"}))
BOOSTERS = {
    "lightgbm": lambda: LGBMClassifier(n_estimators=5, verbose=-1, n_jobs=1),
    "xgboost": lambda: XGBClassifier(n_estimators=5, enable_categorical=True, n_jobs=1),
}
AS_CATEGORY = {"branch": ceils.Column("unordered")}


def fit(model, data, **options):
    return ceils.fit(data, graph_of(list(data)), model=model, **{"desired": 1} | options)


def catboost(data):
    options = {"verbose": 0, "thread_count": 1, "allow_writing_files": False}
    return CatBoostClassifier(10, 0.5, 3, cat_features=["branch"], **options).fit(data, YES)


@pytest.mark.parametrize("library", BOOSTERS)
@pytest.mark.parametrize(("trained", "table"), [(CODED, DATA), (DATA, CODED)])
def test_a_booster_gets_numbers_and_categories_as_in_training(library, trained, table):
    model = BOOSTERS[library]().fit(trained, YES)
    scores = fit(model, table, columns=AS_CATEGORY).score(table)
    assert scores.to_numpy() == pytest.approx(model.predict_proba(trained)[:, 1], abs=1e-6)


@pytest.mark.parametrize("library", BOOSTERS)
def test_a_booster_trained_on_its_own_codes_is_not_given_the_tables(library):
    model = BOOSTERS[library]().fit(DATA, YES)
    with pytest.raises(ceils.InputError, match="'branch' takes numbers; got"):
        fit(model, WORDS.astype({"branch": "category"}))


@pytest.mark.parametrize("library", BOOSTERS)
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: GridSearchCV(model, {"max_depth": [2]}, cv=2),
        lambda model: CalibratedClassifierCV(model, cv=2),
        FixedThresholdClassifier,
    ],
)
def test_a_wrapped_booster_takes_text_for_its_categories(library, wrap):
    trained = WORDS.astype({"branch": "category"})
    model = wrap(BOOSTERS[library]()).fit(trained, YES)
    assert fit(model, WORDS).score(WORDS).tolist() == model.predict_proba(trained)[:, 1].tolist()


def encoded():
    columns = make_column_transformer((OneHotEncoder(), ["branch"]), remainder="passthrough")
    return make_pipeline(columns, LogisticRegression()).fit(DATA, YES)


@pytest.mark.parametrize(
    "make",
    [
        encoded,
        lambda: catboost(DATA),
        lambda: BOOSTERS["lightgbm"]().fit(CODED, YES),
        lambda: BOOSTERS["xgboost"]().fit(CODED, YES),
        lambda: LogisticRegression().fit(pd.get_dummies(CODED), YES),
        lambda: smf.logit("y ~ pay + C(branch)", DATA.assign(y=YES)).fit(disp=0),
    ],
)
def test_codes_that_plans_would_take_for_numbers_draw_a_warning(make, recwarn):
    model = make()
    with pytest.warns(UserWarning, match="takes branch as a category"):
        fit(model, DATA)
    plans = fit(model, DATA, columns=AS_CATEGORY).explain(DATA.head(5))
    assert set(plans.counterfactual["branch"]) <= {3, 10, 20}
    assert not [x for x in recwarn if "The model" in str(x.message)]


def test_catboost_gets_truth_values_as_it_spells_them():
    data = DATA.assign(branch=DATA["branch"] == 10)
    model = catboost(data)
    assert fit(model, data).score(data).tolist() == model.predict_proba(data)[:, 1].tolist()


def test_levels_that_catboost_knows_by_other_text_draw_a_warning():
    model = catboost(DATA.astype({"branch": float}).astype({"branch": str}))
    with pytest.warns(UserWarning, match="know no level of 'branch'"):
        fit(model, DATA, columns=AS_CATEGORY)


def test_a_blank_category_gets_no_made_up_score_from_catboost():
    data = WORDS.assign(branch=WORDS["branch"].mask(WORDS["branch"] == "north"))
    scores = fit(catboost(data.fillna("missing")), data, freeze_blanks=True).score(data)
    assert scores.isna().tolist() == data["branch"].isna().tolist()


def test_a_statsmodels_constant_need_not_be_one():
    results = sm.OLS(YES, DATA.assign(year=2024)).fit()
    scores = fit(results, DATA, desired=ceils.AtLeast(0.5)).score(DATA)
    assert scores.to_numpy() == pytest.approx(results.fittedvalues)


@pytest.mark.parametrize(
    "make",
    [
        lambda: lambda rows: rows["pay"].rank(pct=True),
        lambda: smf.logit("y ~ I(pay - pay.mean())", DATA.assign(y=YES)).fit(disp=0),
    ],
)
def test_scores_that_depend_on_the_other_rows_draw_a_warning(make):
    with pytest.warns(UserWarning, match="scored with other rows"):
        fit(make(), DATA)

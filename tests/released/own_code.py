"""The code that two stored projects were fitted with. A change here changes their scores."""

import numpy as np


def points(rows):
    return rows["income"] / 3000 - rows["debt"] / 1600 + 2 * (rows["job"] == "staff")


def income(parents):
    return 30_000 + 400 * parents["age"]


class Scorecard:
    """An estimator that skops can't store, since it has code of its own."""

    classes_ = np.array(["no", "yes"])
    feature_names_in_ = np.array(["age", "income", "debt", "job"], dtype=object)

    def predict_proba(self, rows):
        yes = 1 / (1 + np.exp(11 - points(rows)))
        return np.column_stack([1 - yes, yes])

    def predict(self, rows):
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]

"""Linear and logistic regression, as one-layer networks."""

import numpy as np

from ceils_core.models.examples import Examples
from ceils_core.models.network import Network

UNSEEN_LOGIT = -30.0


def fit_linear(examples: Examples) -> Network:
    if examples.levels:
        return _fit_logistic(examples)
    centre, level = examples.inputs.mean(axis=0), examples.answers.mean()
    weights = np.linalg.lstsq(examples.inputs - centre, examples.answers - level, rcond=1e-10)[0]
    return Network(((weights[:, None], np.array([level - centre @ weights])),))


def _fit_logistic(examples: Examples) -> Network:
    from sklearn.linear_model import LogisticRegression

    weights = np.zeros((examples.inputs.shape[1], examples.levels))
    bias = np.full(examples.levels, UNSEEN_LOGIT)
    seen = np.unique(examples.answers).astype(np.intp)
    bias[seen] = 0.0
    if len(seen) > 1:
        fitted = LogisticRegression(max_iter=1000).fit(examples.inputs, examples.answers)
        # With two levels, scikit-learn keeps the second one's logit alone.
        modelled = seen[-len(fitted.coef_) :]
        weights[:, modelled], bias[modelled] = fitted.coef_.T, fitted.intercept_
    return Network(((weights, bias),))
